"""A mock HTTP server on the loopback interface."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass
class MockRequest:
    path: str
    query: dict
    headers: Any
    content: bytes

    @property
    def body(self):
        return json.loads(self.content)


@dataclass
class MockResponse:
    """A response. A `body` that is not bytes is serialized as JSON."""

    status: int
    body: Any = b""
    headers: dict = field(default_factory=dict)


@contextmanager
def run_mock_server(handle_request):
    """Yield the server's URL. If `handle_request` returns None, the connection is closed."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = handle_request(
                MockRequest(url.path, dict(parse_qsl(url.query)), self.headers, content)
            )
            if response is None:
                return
            body = (
                response.body
                if isinstance(response.body, bytes)
                else json.dumps(response.body).encode()
            )
            with suppress(ConnectionError):
                self.send_response(response.status)
                for name, value in {"Content-Length": len(body), **response.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_POST = do_GET  # noqa: N815  (http.server defines these names)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()
