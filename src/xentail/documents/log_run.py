"""Checks a log file in constant memory, with a checkpoint from which a killed run resumes."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from itertools import tee
from pathlib import Path
from typing import Any

from xentail.batch.checkpoint import Checkpoint, lock_partial_path
from xentail.batch.runner import get_run_settings
from xentail.documents.answer_log import (
    EMPTY_LOG_MESSAGE,
    AnswerResult,
    check_records,
    read_log_records,
)
from xentail.documents.claim_format import JsonObject
from xentail.documents.claims import STATUSES
from xentail.errors import InputError
from xentail.formats import Record, Row
from xentail.formats.json_records import encode_json_line
from xentail.judge import Judge
from xentail.resources.progress import ProgressBar
from xentail.resources.storage import write_atomically

logger = logging.getLogger(__name__)

type AnswerCallback = Callable[[AnswerResult], object]


@dataclass
class LogTotals:
    """The running counts of a log, from which `LogResult`'s summary fields follow."""

    threshold: float
    counts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(STATUSES, 0)))
    skip_reasons: Counter[str] = field(default_factory=Counter)
    answer_count: int = 0
    refusal_count: int = 0
    error_count: int = 0
    first_error: str | None = None

    @property
    def supported(self) -> float:
        """The share of the claims that are supported."""
        return self.counts["supported"] / max(self.counts.total(), 1)

    @property
    def passed(self) -> bool:
        """See `LogResult.passed`."""
        return self.counts.total() > 0 and not self.error_count and self.supported >= self.threshold

    def add_record(self, record: JsonObject) -> None:
        """Count one result of `AnswerResult.to_record`."""
        self.answer_count += 1
        self.counts.update(record.get("counts", {}))
        self.skip_reasons.update(span["reason"] for span in record["skipped"])
        self.refusal_count += record.get("refused", False)
        if "error" in record:
            self.error_count += 1
            self.first_error = self.first_error or f"{record['place']}: {record['error']}"

    def to_dict(self) -> dict[str, Any]:
        """Return the summary fields of `LogResult.to_dict`."""
        return {
            "passed": self.passed,
            "supported": self.supported,
            "counts": dict(self.counts),
            "refusals": self.refusal_count,
        }


class LogRun:
    """One pass over a log file.

    Args:
        path: The log, or "-" for standard input.
        judge: The judge to use.
        threshold: The minimum share of supported claims.
        encoding: The file's character encoding. Detected by default.

    Attributes:
        totals: The counts of the records that have been yielded.
    """

    def __init__(self, path: Path, judge: Judge, *, threshold: float, encoding: str | None) -> None:
        self._records = enumerate(read_log_records(path, encoding), 1)
        self._judge, self._threshold = judge, threshold
        self.totals = LogTotals(threshold)

    def iterate_records(
        self,
        output_path: Path | None = None,
        *,
        resume: bool = False,
        callback: AnswerCallback | None = None,
    ) -> Generator[JsonObject]:
        """Yield each answer's `to_record()`, and show progress if standard error is a terminal.

        Args:
            output_path: A JSON Lines file for the records. Its checkpoint ends in ".partial".
            resume: Whether to continue from the checkpoint, whose records are yielded first.
            callback: Receives each newly computed result.

        Raises:
            InputError: If no record is valid, or the checkpoint has other records or settings.
        """
        if output_path:
            records = self._check_with_checkpoint(output_path, resume, callback)
        else:
            records = (record for _, record in self._check_remaining_records(callback))
        with ProgressBar(records, desc="Checking", unit=" answers", delay=3) as progress_bar:
            for record in progress_bar:
                self.totals.add_record(record)
                yield record
        if not self.totals.answer_count:
            raise InputError(EMPTY_LOG_MESSAGE)

    def _check_remaining_records(
        self, callback: AnswerCallback | None
    ) -> Iterator[tuple[Record, dict[str, Any]]]:
        records, inputs = tee(self._records)
        for answer in check_records(records, self._judge, self._threshold):
            if callback:
                callback(answer)
            yield next(inputs)[1], answer.to_record()

    def _check_with_checkpoint(
        self, output_path: Path, resume: bool, callback: AnswerCallback | None
    ) -> Iterator[JsonObject]:
        output_path = output_path.resolve() if output_path.is_symlink() else output_path
        checkpoint = Checkpoint(output_path, self._get_settings())
        with lock_partial_path(output_path):
            if resume and checkpoint.path.exists():
                checkpoint.skip_completed_rows(_create_row(record) for _, record in self._records)
                logger.info("Resuming after answer %s", f"{checkpoint.row_count:,}")
                yield from checkpoint.iterate_records()
            for record, result in self._check_remaining_records(callback):
                # A model's signature changes when it is built, if int8 falls back to fp32.
                checkpoint.update_settings(self._get_settings())
                checkpoint.append_record(_create_row(record), result)
                yield result
            with write_atomically(output_path) as path, path.open("wb") as file:
                file.writelines(map(encode_json_line, checkpoint.iterate_records()))
            checkpoint.path.unlink(missing_ok=True)

    def _get_settings(self) -> dict[str, Any]:
        return {"command": "check", "threshold": self._threshold, **get_run_settings(self._judge)}


def _create_row(record: Record) -> Row:
    return Row("", record.location, None, record=record.values)
