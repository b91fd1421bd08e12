"""Server startup, background model loading and graceful shutdown."""

import logging
import signal
import socket
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

import uvicorn

from xentail.errors import SetupError
from xentail.judge import Judge
from xentail.server.app import Service, create_app
from xentail.server.connections import (
    HeaderTimeoutProtocol,
    IdleConnections,
    get_idle_connection_limit,
)
from xentail.server.settings import LOADER_THREAD_NAME, ServerSettings

logger = logging.getLogger(__name__)

SEND_TIMEOUT_SECONDS = 60


class Server(uvicorn.Server):
    """A uvicorn server that binds its socket on construction.

    Args:
        judge: The judge that scores all requests.
        settings: The address, authentication and limits.
        on_connection: Called for each new connection, before any of its bytes are read.

    Raises:
        SetupError: If the socket cannot be bound.
    """

    def __init__(
        self,
        judge: Judge,
        settings: ServerSettings,
        on_connection: Callable[[], None] = lambda: None,
    ) -> None:
        self.service = Service(judge, settings)
        protocol_factory = partial(
            HeaderTimeoutProtocol,
            header_timeout=settings.header_timeout,
            idle_connections=IdleConnections(get_idle_connection_limit()),
            on_connection=on_connection,
        )
        super().__init__(
            uvicorn.Config(
                create_app(self.service),
                http=protocol_factory,  # type: ignore[arg-type]  # uvicorn only calls it
                # An access log would contain URLs, which may contain a client's text.
                access_log=False,
                log_config=None,
                log_level="error",
                lifespan="off",
                ws="none",
                server_header=False,
                # Longer than the 60 s after which load balancers usually drop an idle connection.
                timeout_keep_alive=75,
            )
        )
        self._socket = _create_listener(settings.host, settings.port)
        self._load_error: Exception | None = None
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        self.url = f"http://{host}:{self._socket.getsockname()[1]}"

    def serve_until_stopped(self) -> None:
        """Serve requests until shutdown. An error in loading the models is raised here."""
        logger.info("Listening on %s", self.url)
        loader_thread = threading.Thread(
            target=self._load_models, name=LOADER_THREAD_NAME, daemon=True
        )
        loader_thread.start()
        self.run([self._socket])
        loader_thread.join()
        self.service.scheduler.close()
        if self._load_error:
            raise self._load_error

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Start a graceful shutdown, which exits with 0. A second signal kills the process."""
        logger.info("Finishing the requests in progress. Press Ctrl-C to stop immediately")
        self.should_exit = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def _load_models(self) -> None:
        try:
            self.service.load_models()
        except Exception as error:
            self._load_error, self.should_exit = error, True
        else:
            logger.info("Ready")


def _create_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error
    # Connections inherit this. Without it, Nagle's algorithm delays each body by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux: drop a client that stops reading its response
        listener.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * SEND_TIMEOUT_SECONDS
        )
    return listener
