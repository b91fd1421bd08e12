import socket

import pytest

from tests.server_runner import run_server
from xentail.errors import InputError
from xentail.server import middleware
from xentail.server.settings import ServerSettings

PAIR = {"text": "The cat is asleep.", "hypothesis": "An animal is asleep."}


@pytest.fixture(scope="module")
def proxied_client(fake_judge):
    with run_server(fake_judge, allowed_hosts=("proxy.example",)) as client:
        yield client


def start_post(client, length):
    """Return a connection that has sent a request's header, but not its body."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    connection.sendall(
        b"POST /judge HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % length
    )
    return connection


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_settings_require_key_for_non_loopback_host(host):
    with pytest.raises(InputError, match="XENTAIL_API_KEY"):
        ServerSettings(host)
    assert "sesame" not in repr(ServerSettings(host, api_key="sesame"))


@pytest.mark.parametrize("key", ["", " ", "two words", "clé"])
def test_settings_reject_invalid_key(key):
    with pytest.raises(InputError, match="API key"):
        ServerSettings(api_key=key)


def test_api_key_is_required_except_for_public_paths(start_server):
    client = start_server(api_key="sesame")
    for invalid_headers in {}, {"Authorization": "Bearer sesam"}, {"Authorization": b"Bearer \xe9"}:
        for path in "/judge", "/", "/invocations":
            assert client.post(path, json=PAIR, headers=invalid_headers).status_code == 401
        for path in "/info", "/metrics":
            assert client.get(path, headers=invalid_headers).status_code == 401
    valid_headers = {"Authorization": "Bearer sesame", "Host": "xentail.example"}
    assert client.post("/judge", json=PAIR, headers=valid_headers).status_code == 200
    for path in "/", "/page/form.js", "/health", "/openapi.json":
        assert client.get(path).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "Proxy.example", "Origin": "https://proxy.example"}, 200),
        ({"Origin": "https://proxy.example"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9001"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_cross_site_request_is_rejected_without_key(proxied_client, headers, status):
    assert proxied_client.post("/judge", json=PAIR, headers=headers).status_code == status


def test_oversized_content_length_is_rejected_before_body(client):
    with start_post(client, ServerSettings.max_body_bytes + 1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_oversized_chunked_body_is_rejected(start_server):
    response = start_server(max_body_bytes=1000).post("/judge", content=iter([b" " * 600] * 2))
    assert response.status_code == 413
    assert "1,000 bytes" in response.json()["error"]


def test_body_read_times_out(client, monkeypatch):
    monkeypatch.setattr(middleware, "BODY_TIMEOUT_SECONDS", 0.1)
    with start_post(client, 10) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")


def test_large_uploads_do_not_starve_small_requests(start_server, monkeypatch):
    monkeypatch.setattr(middleware, "MAX_BUFFERED_BODIES", 2)
    client = start_server(max_body_bytes=200_000)

    def post_large_body():
        return client.post("/judge", content=b" " * 100_000).status_code

    with start_post(client, 200_000) as pending_upload:
        pending_upload.sendall(b" " * 150_000)
        client.post("/judge", json=PAIR)  # ensures that the server has read the earlier bytes
        assert post_large_body() == 429
        assert client.post("/judge", json=PAIR).status_code == 200
    client.post("/judge", json=PAIR)
    assert post_large_body() == 422
