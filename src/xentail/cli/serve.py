"""The `xentail serve` command."""

from dataclasses import replace
from typing import TYPE_CHECKING

import click

from xentail.cli.options import add_judge_options, create_judge
from xentail.cli.server_log import redact_log
from xentail.resources.extras import require_extra
from xentail.server.settings import MEBIBYTE, ServerSettings

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@click.command("serve")
@click.option(
    "--host",
    default=ServerSettings.host,
    show_default=True,
    help="The address to listen on. One other than loopback requires --api-key.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=ServerSettings.port,
    show_default=True,
    help="The TCP port. 0 selects a free one.",
)
@click.option(
    "--api-key",
    envvar="XENTAIL_API_KEY",
    show_envvar=True,
    metavar="KEY",
    help="Require `Authorization: Bearer KEY`.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    help="Also accept this Host header without an API key, such as a proxy's name.",
)
@click.option(
    "--max-body",
    type=click.IntRange(1),
    default=ServerSettings.max_body_bytes // MEBIBYTE,
    show_default=True,
    metavar="MIB",
    help="The request body limit. A larger body gets status 413.",
)
@click.option(
    "--max-queue",
    type=click.IntRange(1),
    default=ServerSettings.max_queue_size,
    show_default=True,
    metavar="N",
    help="The capacity of the short request queue. Further requests get status 429.",
)
@click.option(
    "--header-timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=ServerSettings.header_timeout,
    show_default=True,
    metavar="SECONDS",
    help="Close a connection whose request header is incomplete after this time.",
)
@add_judge_options()
def run_serve(
    host: str,
    port: int,
    api_key: str | None,
    allow_host: tuple[str, ...],
    max_body: int,
    max_queue: int,
    header_timeout: float,
    config: JudgeConfig,
) -> None:
    """Serve the HTTP API and the web page.

    Users' text is not logged, and translations stay in memory unless --cache is set.
    """
    settings = ServerSettings(
        host, port, api_key, allow_host, max_body * MEBIBYTE, max_queue, header_timeout
    )
    require_extra("server", "fastapi", "uvicorn", "prometheus_client")
    from xentail.server.lifecycle import Server

    judge = create_judge(replace(config, cache=bool(config.cache)))
    with redact_log() as discard_other_output:
        Server(judge, settings, on_connection=discard_other_output).serve_until_stopped()
