"""Checksums that detect corrupt files in a built model's directory."""

import hashlib
import json
from collections.abc import Collection
from pathlib import Path

import xxhash

from xentail.errors import SetupError
from xentail.resources.storage import write_atomically

CHECKSUM_FILE = "checksums.json"


def write_checksums(directory: Path, exclude: Collection[str] = ()) -> None:
    """Record a checksum for each file under `directory`.

    Args:
        directory: A directory whose files will not change again.
        exclude: Relative paths of files that the caller verifies by other means.
    """
    names = (path.relative_to(directory).as_posix() for path in sorted(directory.rglob("*")))
    checksums = {
        name: _compute_checksum(directory / name)
        for name in names
        if (directory / name).is_file() and name not in (CHECKSUM_FILE, *exclude)
    }
    with write_atomically(directory / CHECKSUM_FILE) as temporary_path:
        temporary_path.write_text(json.dumps(checksums))


def verify_checksums(directory: Path, names: Collection[str] | None = None) -> None:
    """Compare files with the checksums that `write_checksums` recorded.

    Args:
        directory: The directory to verify.
        names: Relative paths of the files to verify. The default is all recorded files.

    Raises:
        SetupError: If a file is missing, unreadable or changed.
    """
    try:
        checksums = dict(json.loads((directory / CHECKSUM_FILE).read_bytes()))
        for name in checksums if names is None else names:
            if _compute_checksum(directory / name) != checksums.get(name):
                raise ValueError(f"{name} does not match its checksum")
    except (OSError, ValueError, TypeError) as error:
        raise SetupError(
            f"The model in {directory} is corrupt: {error}. "
            "Delete that directory, and the model will be built again."
        ) from error


def _compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
