"""The operator's settings, which no request can change."""

from dataclasses import dataclass, field
from ipaddress import ip_address

from xentail.errors import InputError

MEBIBYTE = 1 << 20
# The thread that loads the models. It handles no request, so its log messages are not redacted.
LOADER_THREAD_NAME = "xentail-load"


@dataclass(frozen=True)
class ServerSettings:
    """The address, authentication and limits of a server.

    Attributes:
        host: The address to listen on. One other than loopback requires `api_key`.
        port: The TCP port. 0 selects a free one.
        api_key: The bearer token that requests must send.
        allowed_hosts: Hostnames to accept besides loopback when there is no `api_key`.
        max_body_bytes: The size limit of a request body.
        max_queue_size: The capacity of the short request queue, which also scales the others.
        header_timeout: The time limit for receiving a request header, in seconds.

    Raises:
        InputError: If `api_key` is invalid, or is missing although `host` requires it.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    api_key: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    max_body_bytes: int = 16 * MEBIBYTE
    max_queue_size: int = 256
    header_timeout: float = 10

    def __post_init__(self) -> None:
        key = self.api_key
        if key is not None and not (key and all("!" <= character <= "~" for character in key)):
            raise InputError("The API key must be printable ASCII characters, without spaces.")
        if key is None and not is_loopback(self.host):
            raise InputError(
                f"Host {self.host!r} is not a loopback address, so it requires an API key. "
                "Set XENTAIL_API_KEY."
            )


def is_loopback(host: str) -> bool:
    """Return whether `host` is loopback. Names are not resolved, as DNS records can change."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
