import select
import socket
from contextlib import ExitStack, suppress
from http.client import HTTPConnection

import pytest

from tests.integration.server.stub_server import start_stub_server

PARTIAL_HEADER = b"GET /health HTTP/1.1\r\nHost: localhost\r\nX-Padding: "
REQUEST = PARTIAL_HEADER + b"x\r\n\r\n"
# Below the keep-alive and body timeouts, so that neither can be what closes a connection.
SOCKET_TIMEOUT = 30


@pytest.fixture(scope="module")
def port():
    with start_stub_server("--header-timeout", "0.5") as (_, port):
        yield port


def open_socket(port):
    return socket.create_connection(("127.0.0.1", port), SOCKET_TIMEOUT)


def open_http_connection(port):
    return HTTPConnection("127.0.0.1", port, timeout=SOCKET_TIMEOUT)


def get_health_status(connection):
    connection.request("GET", "/health")
    with connection.getresponse() as response:
        response.read()
        return response.status


def read_until_closed(connection):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(4096):
            received += chunk
    return received


def wait_for_header_timeout(port):
    with open_socket(port) as connection:
        read_until_closed(connection)


@pytest.mark.parametrize(
    ("data", "response_count"),
    [(b"", 0), (b"\r\n", 0), (PARTIAL_HEADER, 0), (REQUEST + PARTIAL_HEADER, 1)],
    ids=["nothing", "blank-line", "partial-header", "pipelined"],
)
def test_connection_closes_when_header_is_incomplete(port, data, response_count):
    with open_socket(port) as connection:
        connection.sendall(data)
        assert read_until_closed(connection).count(b"200 OK") == response_count


@pytest.mark.parametrize("is_reused", [False, True])
@pytest.mark.parametrize(("prefix", "chunk"), [(PARTIAL_HEADER, b"x"), (b"", b"\r\n")])
def test_connection_closes_when_bytes_keep_arriving(port, is_reused, prefix, chunk):
    client = open_http_connection(port)
    client.connect()
    if is_reused:
        assert get_health_status(client) == 200
    with client.sock as connection, suppress(ConnectionError):
        connection.sendall(prefix)
        for _ in range(20 * SOCKET_TIMEOUT):
            if select.select([connection], [], [], 0.05)[0]:
                break
            connection.sendall(chunk)
        else:
            pytest.fail("the connection is still open")
        assert connection.recv(1) == b""


def test_connection_stays_open_between_requests(port):
    client = open_http_connection(port)
    assert get_health_status(client) == 200
    with client.sock:
        wait_for_header_timeout(port)
        assert get_health_status(client) == 200


def test_connection_stays_open_while_body_is_pending(port):
    with open_socket(port) as connection:
        connection.sendall(b"POST /judge HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n")
        wait_for_header_timeout(port)
        connection.sendall(b"{}")
        assert connection.recv(100).startswith(b"HTTP/1.1 422")


def test_connection_closes_when_header_is_too_large():
    with (
        start_stub_server("--header-timeout", "3600") as (_, port),
        open_socket(port) as connection,
    ):
        with suppress(ConnectionError):
            connection.sendall(PARTIAL_HEADER + b"x" * 1_000_000)
        assert b"200 OK" not in read_until_closed(connection)


@pytest.mark.parametrize("data", [b"", PARTIAL_HEADER], ids=["nothing", "partial-header"])
def test_health_responds_when_idle_clients_exceed_descriptor_limit(data):
    with start_stub_server("--header-timeout", "3600") as (_, port), ExitStack() as stack:
        for _ in range(130):
            stack.enter_context(open_socket(port)).sendall(data)
        client = open_http_connection(port)
        stack.callback(client.close)
        assert get_health_status(client) == 200
