"""Downloads from a loopback stand-in for the Hugging Face hub."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

REVISION = "1234567890" * 4
CONTENT = b'{"hidden_size": 8}'


class HubHandler(BaseHTTPRequestHandler):
    """Serves one repository with one file, at one commit only."""

    def do_GET(self):
        if REVISION not in self.path:
            self.send_error(404)
            return
        body = CONTENT
        if "/tree/" in self.path:
            body = b'[{"type": "file", "path": "config.json", "size": 18, "oid": "abc"}]'
        elif self.path.startswith("/api/"):
            siblings = '[{"rfilename": "config.json"}]'
            body = f'{{"id": "a/b", "sha": "{REVISION}", "siblings": {siblings}}}'.encode()
        self.send_response(200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", '"abc"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()


@pytest.fixture
def hub_url():
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def test_fetch_model_downloads_pinned_revision_with_huge_timeouts(hub_url, tmp_path):
    script = (
        "from xentail.resources.hub import fetch_model; "
        f"print(fetch_model('a/b', ['*.json'], '{REVISION}'))"
    )
    environment = {
        **os.environ,
        "HF_ENDPOINT": hub_url,
        "HF_HOME": str(tmp_path),
        "HF_HUB_ETAG_TIMEOUT": "1500000000",
        "HF_HUB_DOWNLOAD_TIMEOUT": "1500000000",
    }
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    assert (
        tmp_path / "hub/models--a--b/snapshots" / REVISION / "config.json"
    ).read_bytes() == CONTENT
