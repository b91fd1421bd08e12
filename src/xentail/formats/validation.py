"""Checks of paths and read options, to run before a long job starts."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from xentail.errors import InputError
from xentail.formats.encoding import open_bytes
from xentail.formats.records import TableOptions
from xentail.formats.registry import FORMATS
from xentail.formats.tables import detect_input_format


def validate_output_path(path: Path | None, *other_paths: Path | str | None) -> None:
    """Check that `path` is writable and would not overwrite another file of the same job.

    Args:
        path: The output path. None passes, for an optional output.
        *other_paths: The job's inputs and other outputs. None is ignored.

    Raises:
        InputError: If `path` is "-", is not writable, or is the same file as one of `other_paths`.
    """
    if path is None:
        return
    if str(path) == "-":
        raise InputError("This output cannot go to standard output. Specify a file, not '-'.")
    if cause := _find_write_error(path):
        raise InputError(f"cannot write {path}: {cause}")
    if path.exists() and not path.is_file():  # writing to a terminal or a pipe overwrites nothing
        return
    for other_path in map(Path, filter(None, other_paths)):
        is_linked = path.exists() and other_path.exists() and path.samefile(other_path)
        if is_linked or path.resolve() == other_path.resolve():
            raise InputError(
                f"Output path '{path}' is the same file as '{other_path}', which is an input or "
                "another output. Choose a different output path."
            )


def validate_read_options(options: TableOptions, paths: Sequence[Path]) -> None:
    """Check that each format-specific option that is set applies to at least one of `paths`.

    Raises:
        InputError: If an option such as `sheet` would have no effect on any file.
    """
    for option in sorted({name for spec in FORMATS.values() for name in spec.options}):
        if getattr(options, option) is None:
            continue
        formats = [name for name, spec in FORMATS.items() if option in spec.options]
        if not any(_detect_file_format(path, options) in (*formats, None) for path in paths):
            files = " or ".join(map(str, paths))
            raise InputError(
                f"The option {option} applies only to {', '.join(formats)} files, "
                + (f"not to {files}" if paths else "and no file is given")
            )


def _find_write_error(path: Path) -> str | None:
    if path.is_dir():
        return "it is a directory"
    if not path.parent.is_dir():
        return f"there is no directory {path.parent}"
    if path.exists() and not os.access(path, os.W_OK):
        return "it is read-only"
    if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
        return "its directory is read-only"
    return None


def _detect_file_format(path: Path, options: TableOptions) -> str | None:
    """Return None for a pipe, which cannot be read twice, or if the reader will report an error."""
    if not options.format and path.is_file():
        with suppress(InputError), open_bytes(path) as file:
            return detect_input_format(file, path)
    return options.format
