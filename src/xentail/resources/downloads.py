"""Size-limited downloads and archive extraction."""

import gzip
import hashlib
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from xentail.errors import SetupError
from xentail.resources.progress import ProgressBar
from xentail.resources.storage import write_atomically

MAX_BYTES = 4 * 1024**3
MAX_FILES = 100_000
TIMEOUT_SECONDS = 60

# zipfile raises RuntimeError when a corrupt header indicates encryption or an unsupported feature.
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    RuntimeError,
)


def download_file(url: str, path: Path, sha256: str | None = None) -> Path:
    """Download `url` to `path` atomically, with a progress bar, and return `path`.

    Raises:
        SetupError: If the request fails, the size exceeds `MAX_BYTES`, or the digest differs from
            `sha256`.
    """
    import httpx

    digest = hashlib.sha256()
    size = 0
    try:
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=TIMEOUT_SECONDS) as response,
            write_atomically(path) as temporary_path,
        ):
            if not response.is_success:
                raise SetupError(
                    f"could not download {url}: {response.status_code} {response.reason_phrase}"
                )
            expected_size = int(response.headers.get("content-length", 0))
            with (
                temporary_path.open("wb") as file,
                ProgressBar(
                    desc=path.name, total=expected_size, unit="B", unit_scale=True
                ) as progress_bar,
            ):
                for chunk in response.iter_bytes():
                    size += len(chunk)
                    _validate_size(max(size, expected_size), url)
                    file.write(chunk)
                    digest.update(chunk)
                    progress_bar.update(len(chunk))
            if sha256 and digest.hexdigest() != sha256.lower():
                raise SetupError(
                    f"{url} is not the expected file: "
                    f"its SHA-256 is {digest.hexdigest()}, not {sha256}"
                )
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error) or type(error).__name__
        raise SetupError(f"could not download {url}: {cause}") from error
    return path


def extract_archive(
    archive: Path, directory: Path, should_extract: Callable[[str], bool] = lambda name: True
) -> Path:
    """Extract the regular files of a zip, wheel or tar archive.

    Args:
        archive: The archive.
        directory: The output directory, which is returned.
        should_extract: Takes a member's name, and returns whether to extract it.

    Raises:
        SetupError: If the archive is corrupt, exceeds `MAX_BYTES` or `MAX_FILES`, or has a member
            whose path is outside `directory`.
    """
    total_size = 0
    try:
        for file_count, (name, size, content) in enumerate(_iterate_members(archive), 1):
            parts = PurePosixPath(name.replace("\\", "/"))
            if parts.is_absolute() or ".." in parts.parts or ":" in name:
                raise SetupError(f"{archive.name} has a file outside its directory: {name!r}")
            if file_count > MAX_FILES:
                raise SetupError(f"{archive.name} has more than {MAX_FILES:,} files")
            total_size += size
            _validate_size(total_size, archive.name)
            if should_extract(name):
                path = directory / parts
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
    except _ARCHIVE_ERRORS as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise SetupError(f"{archive.name} is corrupt or is not an archive: {cause}") from error
    return directory


def _iterate_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zip_file:
            for entry in zip_file.infolist():
                if not entry.is_dir():
                    with zip_file.open(entry) as content:
                        yield entry.filename, entry.file_size, content
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield member.name, member.size, file


def _validate_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise SetupError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
