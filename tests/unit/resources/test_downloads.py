import hashlib
import io
import tarfile
import zipfile

import pytest

from tests.loopback import MockResponse, run_mock_server
from xentail.errors import SetupError
from xentail.resources import downloads
from xentail.resources.downloads import download_file, extract_archive


def test_download_file_follows_redirect(tmp_path):
    def handle_request(request):
        return (
            MockResponse(200, b"data")
            if request.path == "/new"
            else MockResponse(302, b"", {"Location": "new"})
        )

    with run_mock_server(handle_request) as url:
        path = download_file(f"{url}/old", tmp_path / "file", hashlib.sha256(b"data").hexdigest())
    assert path.read_bytes() == b"data"


@pytest.mark.parametrize(
    ("response", "sha256", "cause"),
    [
        (MockResponse(404), None, "404"),
        (None, None, "could not download"),
        (MockResponse(200, b"half", {"Content-Length": 8}), None, "could not download"),
        (MockResponse(200, b"other"), "0" * 64, "not the expected file"),
        (MockResponse(200, b"x", {"Content-Length": 10**12}), None, "larger than the limit"),
    ],
)
def test_download_file_leaves_no_file_on_error(tmp_path, response, sha256, cause):
    with run_mock_server(lambda request: response) as url, pytest.raises(SetupError, match=cause):
        download_file(url, tmp_path / "file", sha256)
    assert not list(tmp_path.iterdir())


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_extract_archive_filters_members(tmp_path):
    archive = write_zip(tmp_path / "a.zip", {"a/b.txt": "b", "a/c.txt": "c"})
    directory = extract_archive(archive, tmp_path / "out", lambda name: "b" in name)
    assert [path.read_text() for path in directory.rglob("*.txt")] == ["b"]


def test_extract_archive_skips_tar_links(tmp_path):
    with tarfile.open(tmp_path / "a.tgz", "w:gz") as archive:
        link, file = tarfile.TarInfo("link"), tarfile.TarInfo("file")
        link.type, link.linkname, file.size = tarfile.SYMTYPE, "../elsewhere", 2
        archive.addfile(link)
        archive.addfile(file, io.BytesIO(b"ok"))
    assert [
        path.name for path in extract_archive(tmp_path / "a.tgz", tmp_path / "out").iterdir()
    ] == ["file"]


@pytest.mark.parametrize("name", ["../outside", "a\\..\\..\\outside"])
def test_extract_archive_rejects_path_traversal(tmp_path, name):
    with pytest.raises(SetupError, match="outside its directory"):
        extract_archive(write_zip(tmp_path / "a.zip", {name: "x"}), tmp_path / "out")
    assert not (tmp_path / "outside").exists()


def test_extract_archive_rejects_oversized_or_truncated_archive(tmp_path, monkeypatch):
    archive = write_zip(tmp_path / "a.zip", {"big": "0" * 2000})
    monkeypatch.setattr(downloads, "MAX_BYTES", 1000)
    with pytest.raises(SetupError, match="larger than the limit"):
        extract_archive(archive, tmp_path / "out")
    archive.write_bytes(archive.read_bytes()[:40])
    with pytest.raises(SetupError, match="corrupt"):
        extract_archive(archive, tmp_path / "out")


@pytest.mark.parametrize("field", [6, 8, 10], ids=["version", "flags", "method"])
def test_extract_archive_reports_corrupt_zip_header(tmp_path, field):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "a")
    content = bytearray(path.read_bytes())
    content[content.index(b"PK\x01\x02") + field] = 99
    path.write_bytes(content)
    with pytest.raises(SetupError, match=r"a\.zip is corrupt"):
        extract_archive(path, tmp_path / "out")
