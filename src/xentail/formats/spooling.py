"""Buffering of records on disk, for writers that need all column names before the first row."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from xentail.formats.json_records import encode_json_line
from xentail.formats.records import RecordValues


@contextmanager
def spool_records(
    records: Iterable[RecordValues],
) -> Iterator[tuple[Iterator[RecordValues], list[str]]]:
    """Copy `records` to a temporary file, and yield an iterator over them and all their keys."""
    columns: dict[str, None] = {}
    with tempfile.TemporaryFile() as spool:
        for record in records:
            columns |= dict.fromkeys(record)
            spool.write(encode_json_line(record))
        spool.seek(0)
        yield map(json.loads, spool), list(columns)
