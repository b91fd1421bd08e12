"""Writing of verdicts to a stream, or atomically to a file."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from xentail.batch.checkpoint import Checkpoint, lock_partial_path
from xentail.batch.records import build_output_record, flatten_record
from xentail.batch.runner import (
    ProgressOptions,
    RowResult,
    get_run_settings,
    iterate_result_batches,
    iterate_verdicts,
)
from xentail.formats import ReadOptions, Row, get_output_format, write_records
from xentail.formats.columns import find_columns
from xentail.formats.json_records import encode_json_line
from xentail.formats.records import RecordValues
from xentail.formats.registry import FORMATS
from xentail.formats.validation import validate_output_path
from xentail.judge import Judge

logger = logging.getLogger(__name__)


@dataclass
class BatchTotals:
    """The counts of a batch run.

    Attributes:
        rows: The number of output rows.
        errors: The number of those that have an error instead of a verdict.
        first_error: The first error message, or None.
    """

    rows: int = 0
    errors: int = 0
    first_error: str | None = None

    def count_records(self, records: Iterable[RecordValues]) -> Iterator[RecordValues]:
        """Yield `records` unchanged, adding each to the totals."""
        for record in records:
            self.rows += 1
            if "error" in record:
                self.errors += 1
                self.first_error = self.first_error or record["error"]
            yield record


def print_verdicts(results: Iterable[RowResult], stream: BinaryIO) -> BatchTotals:
    """Write `results` to `stream` as JSON Lines, flushing after each line."""
    totals = BatchTotals()
    for record in totals.count_records(build_output_record(*result) for result in results):
        stream.write(encode_json_line(record))
        stream.flush()
    return totals


def write_verdicts(
    judge: Judge,
    rows: Iterable[Row],
    path: Path,
    *,
    resume: bool = False,
    total: int | None = None,
    streaming: bool = False,
) -> BatchTotals:
    """Score rows and write the results atomically, with a checkpoint in `path`.partial.

    An exception that interrupts the run has a note with the number of rows in the checkpoint.

    Args:
        judge: Scores the pairs.
        rows: The rows, as `read_pairs` yields them.
        path: The file to create or replace. Its extension selects the format.
        resume: Whether to continue from an existing checkpoint.
        total: The expected number of rows, for the progress bar.
        streaming: Whether to score a partial batch when the input stalls.

    Returns:
        The numbers of rows and errors.

    Raises:
        InputError: If `path` is not writable, another run is writing it, or the checkpoint has
            different rows or settings.
    """
    validate_output_path(path)
    get_output_format(path)
    if path.exists() and not path.is_file():  # a pipe or a device cannot be resumed
        progress = ProgressOptions(total)
        results = iterate_verdicts(judge, rows, streaming=streaming, progress=progress)
        return write_output((build_output_record(*result) for result in results), path)
    output_path = path.resolve() if path.is_symlink() else path
    checkpoint = Checkpoint(output_path, get_run_settings(judge))
    rows = iter(rows)
    with lock_partial_path(output_path):
        if resume and checkpoint.path.exists():
            checkpoint.skip_completed_rows(rows)
            logger.info("Resuming after row %s", f"{checkpoint.row_count:,}")
        elif resume:
            logger.info("There is no %s to resume; starting from the first row", checkpoint.path)
        elif checkpoint.path.exists():
            logger.info("Starting again; resume would have continued from %s", checkpoint.path)
        try:
            progress = ProgressOptions(total, checkpoint.row_count)
            batches = iterate_result_batches(judge, rows, streaming=streaming, progress=progress)
            _store_results(batches, checkpoint, judge)
            totals = write_output(checkpoint.iterate_records(), path)
        except BaseException as error:
            if checkpoint.row_count:
                error.add_note(
                    f"{checkpoint.path} has the results up to row {checkpoint.row_count:,}; "
                    "set resume to continue"
                )
            raise
        checkpoint.path.unlink(missing_ok=True)
    return totals


def write_output(records: Iterable[RecordValues], path: Path) -> BatchTotals:
    """Write output records atomically, in the format that the extension of `path` selects."""
    totals = BatchTotals()
    records = totals.count_records(records)
    format_name = get_output_format(path)
    if not FORMATS[format_name].keeps_nesting:
        records = map(flatten_record, records)
    write_records(map(_rename_rte_columns, records) if format_name == "xml" else records, path)
    return totals


def _store_results(
    batches: Iterator[list[RowResult]], checkpoint: Checkpoint, judge: Judge
) -> None:
    # Any batch may build a model, whose signature then changes if int8 falls back to fp32.
    while True:
        try:
            results = next(batches, None)
        finally:
            checkpoint.update_settings(get_run_settings(judge))
        if results is None:
            return
        for row, verdict in results:
            checkpoint.append_record(row, build_output_record(row, verdict))


def _rename_rte_columns(record: RecordValues) -> RecordValues:
    candidates = find_columns(tuple(record), ReadOptions())
    tags = {
        candidates[role][0]: tag
        for role, tag in (("text", "t"), ("hypothesis", "h"))
        if role in candidates and tag not in record
    }
    return {tags.get(key, key): value for key, value in record.items()}
