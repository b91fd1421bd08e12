"""The checkpoint file from which an interrupted batch run resumes.

It is JSON Lines. A header object has the settings, and is repeated if they change. Every other line
is an array of an input row's digest and its output record, so a truncated line loses only one row.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from xentail.errors import InputError
from xentail.formats import Row
from xentail.formats.json_records import encode_json_line
from xentail.formats.records import RecordValues
from xentail.resources.storage import create_partial_file

FORMAT_NAME = "xentail-batch"
FORMAT_VERSION = 1

_RESTART_HINT = "Run without resume to start again"


@contextmanager
def lock_partial_path(output_path: Path) -> Iterator[Path]:
    """Yield `output_path` with the suffix ".partial", locked until the block or process ends.

    Raises:
        InputError: If another run holds the lock.
    """
    path = _get_partial_path(output_path)
    lock_path = path.with_name(f".{path.name}.lock")
    lock = FileLock(lock_path, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing {path}") from None
    try:
        yield path
    finally:
        # After the release, another run may hold this file. On Windows, the release deletes it.
        with suppress(OSError):
            lock_path.unlink()
        lock.release()


class Checkpoint:
    """The completed rows of a run. The file is no more readable than the output.

    Args:
        output_path: The run's output file.
        settings: Everything that can change an output record.

    Attributes:
        path: The checkpoint file.
        row_count: The number of completed rows.
    """

    def __init__(self, output_path: Path, settings: RecordValues) -> None:
        self.path = _get_partial_path(output_path)
        self.row_count = 0
        self._output_path = output_path
        self._settings = settings

    def skip_completed_rows(self, rows: Iterator[Row]) -> None:
        """Advance `rows` past the rows that the file has, and drop any corrupt lines at its end.

        Raises:
            InputError: If the format, the settings or the rows differ from those in the file.
        """
        if self._output_path.exists() and self.path.stat().st_mode & 0o077:
            self.path.chmod(0o600)  # the output may have been created since the interrupted run
        with self.path.open("r+b") as file:
            if not (header_line := file.readline()).endswith(b"\n"):
                return
            settings = self._parse_header(header_line)
            start = end = file.tell()
            for line, entry in _iterate_valid_lines(file):
                end += len(line)
                if isinstance(entry, dict):
                    settings = self._parse_header(line)
            self._validate_settings(settings)
            file.seek(start)
            row_count = 0
            for _, entry in _iterate_valid_lines(file):
                if isinstance(entry, list):
                    self._validate_row(next(rows, None), entry[0])
                    row_count += 1
            file.truncate(end)
        self.row_count = row_count

    def update_settings(self, settings: RecordValues) -> None:
        """Replace the settings that a resumed run must match."""
        has_changed, self._settings = settings != self._settings, settings
        if has_changed and self.row_count:
            self._append_line(self._create_header())

    def append_record(self, row: Row, record: RecordValues) -> None:
        """Store the output `record` of `row`. The first one replaces an earlier run's file."""
        if not self.row_count:
            self.path.unlink(missing_ok=True)
            create_partial_file(self.path, self._output_path)
            self._append_line(self._create_header())
        self._append_line([_compute_row_digest(row), record])
        self.row_count += 1

    def iterate_records(self) -> Iterator[RecordValues]:
        """Yield the stored output records, in order."""
        if self.row_count:
            with self.path.open("rb") as file:
                yield from (json.loads(line)[1] for line in file if line.startswith(b"["))

    def _create_header(self) -> RecordValues:
        return {"format": FORMAT_NAME, "version": FORMAT_VERSION, "settings": self._settings}

    def _append_line(self, value: object) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(encode_json_line(value))
        except OSError as error:
            error.filename = str(self.path)
            raise

    def _parse_header(self, line: bytes) -> RecordValues:
        try:
            header = json.loads(line)
            if (header["format"], header["version"]) == (FORMAT_NAME, FORMAT_VERSION):
                return dict(header["settings"])
        except ValueError, TypeError, KeyError:
            pass
        raise InputError(f"{self.path} is not a run that this version can resume. {_RESTART_HINT}")

    def _validate_settings(self, stored_settings: RecordValues) -> None:
        settings = json.loads(encode_json_line(self._settings))
        for key in settings | stored_settings:
            if stored_settings.get(key) != settings.get(key):
                raise InputError(
                    f"{self.path} was started with {key} {stored_settings.get(key)}, "
                    f"not {settings.get(key)}. {_RESTART_HINT}"
                )

    def _validate_row(self, row: Row | None, digest: str) -> None:
        if row is None:
            raise InputError(f"the input is shorter than in {self.path}. {_RESTART_HINT}")
        if _compute_row_digest(row) != digest:
            raise InputError(f"{row.location} differs from the row in {self.path}. {_RESTART_HINT}")


def _get_partial_path(output_path: Path) -> Path:
    return output_path.with_name(f"{output_path.name}.partial")


def _iterate_valid_lines(file: BinaryIO) -> Iterator[tuple[bytes, Any]]:
    """Yield each line and its parsed value, up to the first that is truncated or corrupt."""
    for line in file:
        try:
            entry = json.loads(line)
        except ValueError:
            return
        is_record = line.startswith(b"[") and len(entry) == 2
        if not line.endswith(b"\n") or not (is_record or isinstance(entry, dict)):
            return
        yield line, entry


def _compute_row_digest(row: Row) -> str:
    content = encode_json_line([row.record or repr(row.pair), sorted(row.columns.items())])
    return hashlib.sha256(content).hexdigest()[:16]
