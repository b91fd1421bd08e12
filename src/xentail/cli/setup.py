"""The `xentail setup` command."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from xentail.cli.options import add_judge_options, create_judge, json_option, print_json
from xentail.resources.storage import get_cache_directory

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@click.command("setup")
@click.argument("languages", nargs=-1, metavar="[LANGUAGE]...")
@click.option("--papers", is_flag=True, help="Also download the baseline engines' data.")
@add_judge_options("model", "nli_model", "precision", "threads", "device")
@json_option
def run_setup(languages: tuple[str, ...], papers: bool, config: JudgeConfig, as_json: bool) -> None:
    """Download the models and translators, and list what is installed.

    LANGUAGE is a code such as es, to translate from it, or en-es, to translate into it.
    """
    from xentail.engines.baselines import setup as baseline_setup
    from xentail.translation import setup as translation_setup

    if papers:  # first, because loading a baseline's --model reads this data
        baseline_setup.install_baseline_data()
    models = create_judge(config).load_models()
    translation_setup.install_translators(languages)

    routes = translation_setup.list_translation_routes()
    baseline_error = baseline_setup.get_baseline_setup_error()
    if as_json:
        status = {
            "home": str(get_cache_directory()),
            "models": models,
            "translators": list(map(asdict, routes)),
            "papers": baseline_error is None,
        }
        print_json(status)
        return
    lines = [("home", str(get_cache_directory())), *(("model", model) for model in models)]
    for name in dict.fromkeys(route.translator for route in routes):
        language_pairs = (
            f"{route.source}-{route.target}" for route in routes if route.translator == name
        )
        lines.append(("translator", f"{name}: {', '.join(language_pairs)}"))
    if not routes:
        lines.append(("translator", "none. Add one with, for example, `xentail setup es`"))
    for heading, line in *lines, ("papers", baseline_error or "ready"):
        click.echo(f"{heading:<11} {line}")
