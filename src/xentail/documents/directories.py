"""Lists the files of a directory, each either as a document or as skipped with a reason."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from xentail.documents.skipped import SkippedSpan
from xentail.errors import InputError
from xentail.formats.documents import KINDS_BY_EXTENSION

# An HTML report, a JSON result, or a file of accepted findings.
_REPORT_PATTERN = re.compile(
    rb"<title>xentail (?:check|diff): "
    rb'|\A\{\s*(?:"passed": \w+,\s*)?"(?:supported|direction)": [^,]+,\s*"(?:counts|shared)":'
    rb'|\A\{\s*"format": \d+,\s*"findings":'
)


def list_documents(directory: Path, extensions: Collection[str] = KINDS_BY_EXTENSION) -> list[Path]:
    """Return the files under `directory` that `scan_directory` does not skip."""
    return scan_directory(directory, extensions)[0]


def scan_directory(
    directory: Path, extensions: Collection[str] = KINDS_BY_EXTENSION
) -> tuple[list[Path], list[SkippedSpan]]:
    """Return the documents under `directory` and the skipped entries, following symbolic links.

    Args:
        directory: The directory.
        extensions: The lowercase extensions of the documents.

    Raises:
        InputError: If a directory cannot be listed.
    """
    entries = sorted(_walk_directory(directory, extensions))
    return (
        [path for path, reason in entries if not reason],
        [SkippedSpan.from_path(path, reason) for path, reason in entries if reason],
    )


def _walk_directory(root: Path, extensions: Collection[str]) -> Iterator[tuple[Path, str]]:
    """Yield each entry with its skip reason, which is empty for a document."""
    visited_links: set[Path] = set()
    for parent, subdirectories, names in os.walk(root, onerror=_raise_error, followlinks=True):
        for name in list(subdirectories):
            path = Path(parent, name)
            if reason := _get_directory_skip_reason(path, root, visited_links):
                subdirectories.remove(name)
                yield path, reason
        subdirectories.sort()
        for name in names:
            yield Path(parent, name), _get_file_skip_reason(Path(parent, name), extensions)


def _get_directory_skip_reason(path: Path, root: Path, visited_links: set[Path]) -> str:
    if path.name.startswith(".") or path.name == "node_modules":
        return "ignored_file"
    if not path.is_symlink():
        return ""
    link, target = path.parent.resolve() / path.name, path.resolve()
    ancestors = [root / parent for parent in path.relative_to(root).parents]
    if link in visited_links or any(item.resolve().is_relative_to(target) for item in ancestors):
        return "link_loop"
    visited_links.add(link)
    return ""


def _get_file_skip_reason(path: Path, extensions: Collection[str]) -> str:
    if path.name.startswith((".", "~$")):
        return "ignored_file"
    if path.suffix.lower() not in extensions:
        return "unsupported_format"
    return "xentail_report" if _is_report(path) else ""


def _is_report(path: Path) -> bool:
    """Detect a result of xentail. It quotes the claims, so as a source it would support them."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        head = file.read(512)
    # A shell creates the file that receives `--json` before the command starts.
    return bool(_REPORT_PATTERN.search(head)) or (not head and path.suffix == ".json")


def _raise_error(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")
