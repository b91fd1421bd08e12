"""The cache directory, and atomic writes of files and directories."""

import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from xentail.errors import SetupError


def get_cache_directory() -> Path:
    """Return the directory for built models, translators and the translation cache."""
    return Path(os.environ.get("XENTAIL_HOME") or user_cache_path("xentail"))


def create_partial_file(path: Path, target: Path) -> None:
    """Create the empty file `path`, no more readable than `target`, the output that it precedes.

    If `target` exists, only the owner has access. Otherwise the umask applies, as it will to
    `target`.

    Raises:
        FileExistsError: `path` exists.
    """
    path.touch(0o600 if target.exists() else 0o666, exist_ok=False)


def copy_permissions(source: Path, destination: Path) -> None:
    """Copy the group and mode of `source`, without granting access to another group."""
    status = source.stat()
    mode = stat.S_IMODE(status.st_mode)
    if destination.stat().st_gid != status.st_gid:
        try:
            os.chown(destination, -1, status.st_gid)
        except OSError:  # the user is not in that group, or the file system has no groups
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    destination.chmod(mode)


@contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` only if the block succeeds.

    An existing file keeps its permissions, and a symbolic link is followed.
    """
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        yield path
        return
    target = path.resolve()
    temporary_path = target.with_name(f".{secrets.token_hex(4)}.partial{target.suffix}")
    try:
        create_partial_file(temporary_path, target)
        yield temporary_path
        if target.exists():
            copy_permissions(target, temporary_path)
        temporary_path.replace(target)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(temporary_path):
            error.filename = str(path)
        raise
    finally:
        temporary_path.unlink(missing_ok=True)


def ensure_directory_built(directory: Path, build: Callable[[Path], None]) -> Path:
    """Return `directory`, creating it atomically and under an interprocess lock if it is missing.

    Args:
        directory: The directory.
        build: Writes the content into the temporary directory that it is passed.

    Raises:
        SetupError: If the directory cannot be written.
    """
    if directory.is_dir():
        return directory
    from filelock import FileLock

    temporary_path = directory.with_name(f".{directory.name}.partial")
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(directory.with_name(f".{directory.name}.lock")):
            if not directory.is_dir():
                shutil.rmtree(temporary_path, ignore_errors=True)  # left by a killed process
                temporary_path.mkdir()
                try:
                    build(temporary_path)
                    temporary_path.rename(directory)
                finally:
                    shutil.rmtree(temporary_path, ignore_errors=True)
    except OSError as error:
        raise SetupError(
            f"cannot write {directory}: {error.strerror or error}. "
            "Set XENTAIL_HOME to a writable directory with free space"
        ) from error
    return directory
