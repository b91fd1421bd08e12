import hashlib
import re
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from xentail.reproduce import corpora


@pytest.fixture
def corpus_server(data_directory, monkeypatch):
    """Serve the synthetic corpora on loopback, and point the catalog at that server."""

    class RecordingHandler(SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            requests.append(self.path)

    requests = []
    server = HTTPServer(("127.0.0.1", 0), partial(RecordingHandler, directory=data_directory))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    corpus = corpora.get_corpus("rte3-it")
    files = {
        split: corpora.RemoteFile(
            f"http://127.0.0.1:{server.server_port}/rte3-it/{corpus.files[split].name}",
            hashlib.sha256(corpus.get_path(data_directory, split).read_bytes()).hexdigest(),
        )
        for split in ("dev", "test")
    }
    catalog = {
        "rte3-it": replace(corpus, files=files),
        "unlicensed": replace(corpus, files=files, license=None, page="its authors"),
    }
    monkeypatch.setattr(corpora, "load_catalog", lambda: catalog)
    yield files, requests
    server.shutdown()
    server.server_close()


def test_download_fetches_once_and_prints_credit(run, corpus_server, tmp_path):
    for _ in range(2):
        result = run("reproduce", "download", "rte3-it", "--data", tmp_path)
        assert "Made by FBK; CC BY 3.0" in result.stderr
    assert len(corpus_server[1]) == 2
    assert len(corpora.get_corpus("rte3-it").read_split(tmp_path, "test")) == 30


def test_download_leaves_no_file_on_checksum_mismatch(run, corpus_server, tmp_path):
    corpus_server[0]["dev"] = replace(corpus_server[0]["dev"], sha256="0" * 64)
    result = run("reproduce", "download", "rte3-it", "--data", tmp_path)
    assert (result.exit_code, list((tmp_path / "rte3-it").iterdir())) == (2, [])
    assert "SHA-256" in result.stderr


def test_download_preserves_existing_file(run, corpus_server, tmp_path):
    path = corpora.get_corpus("rte3-it").get_path(tmp_path, "dev")
    path.parent.mkdir()
    path.write_text("mine")
    assert run("reproduce", "download", "rte3-it", "--data", tmp_path).exit_code == 2
    assert path.read_text() == "mine"


def test_download_skips_unlicensed_corpus(run, corpus_server, tmp_path):
    result = run("reproduce", "download", "unlicensed", "--data", tmp_path)
    assert (result.exit_code, corpus_server[1]) == (2, [])
    assert "Get it from its authors" in result.stderr


def test_catalog_pins_every_file(run):
    output = run("reproduce", "download").stdout
    for corpus in corpora.load_catalog().values():
        assert corpus.credit in output
        assert corpus.license or corpus.page
        for file in corpus.files.values():
            assert re.fullmatch(r"https://\S+/[0-9a-f]{40}/\S+", file.url)
            assert re.fullmatch(r"[0-9a-f]{64}", file.sha256)
