"""Limits on connections that have no request in progress. uvicorn has no header timeout."""

import asyncio
import sys
from collections.abc import Callable
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEADER_BYTES = 1 << 16


def get_idle_connection_limit() -> int:
    """Return half of the file descriptor limit, which leaves the rest for requests and pipes."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft_limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if soft_limit == resource.RLIM_INFINITY else soft_limit // 2


class IdleConnections:
    """The connections with no request in progress. Above `limit`, the oldest is closed."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._transports: dict[asyncio.Transport, None] = {}

    def add(self, transport: asyncio.Transport) -> None:
        """Register `transport` as idle, and close the oldest connection if over the limit."""
        self._transports[transport] = None
        if len(self._transports) > self._limit:
            oldest_transport = next(iter(self._transports))
            self.discard(oldest_transport)
            oldest_transport.close()

    def discard(self, transport: asyncio.Transport) -> None:
        """Unregister `transport` if it is registered."""
        self._transports.pop(transport, None)


class HeaderTimeoutProtocol(HttpToolsProtocol):
    """Closes a connection whose request header is incomplete after `header_timeout` seconds.

    The timer starts when the connection opens, or at the first byte after a response. Later bytes
    do not restart it, whereas any byte cancels uvicorn's keep-alive timer.
    """

    def __init__(
        self,
        *,
        header_timeout: float,
        idle_connections: IdleConnections,
        on_connection: Callable[[], None],
        **arguments: Any,
    ) -> None:
        super().__init__(**arguments)
        self._header_timeout = header_timeout
        self._idle_connections = idle_connections
        self._on_connection = on_connection
        self._header_timer: asyncio.TimerHandle | None = None
        self._is_parsing_header = False
        self._header_byte_count = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        """Register the connection as idle, and start the header timer."""
        self._on_connection()
        super().connection_made(transport)
        self._idle_connections.add(transport)
        self._start_header_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        """Unregister the connection, and cancel the header timer."""
        self._mark_not_idle()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        """Parse `data`, and reject a header that exceeds `MAX_HEADER_BYTES`."""
        # The read in which a header begins is not counted: it may contain the previous body.
        if self._is_parsing_header:
            self._header_byte_count += len(data)
        super().data_received(data)
        if self._header_byte_count > MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The request header exceeds {MAX_HEADER_BYTES:,} bytes.")
        elif self._is_idle():
            # This includes blank lines, and the remaining body of a request that was rejected.
            self._start_header_timer()

    def on_message_begin(self) -> None:
        """Start counting header bytes."""
        self._is_parsing_header = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        """Mark the connection as active, and cancel the header timer."""
        self._is_parsing_header, self._header_byte_count = False, 0
        self._mark_not_idle()
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        """Register the connection as idle, unless another request is in progress."""
        super().on_response_complete()
        if self._is_idle() and not self.transport.is_closing():
            self._idle_connections.add(self.transport)
            if self._is_parsing_header:  # a pipelined request
                self._start_header_timer()

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _start_header_timer(self) -> None:
        if self._header_timer is None:
            self._header_timer = self.loop.call_later(self._header_timeout, self.transport.close)

    def _mark_not_idle(self) -> None:
        self._idle_connections.discard(self.transport)
        if self._header_timer is not None:
            self._header_timer.cancel()
            self._header_timer = None
