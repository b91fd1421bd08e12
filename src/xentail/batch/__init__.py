"""Resumable scoring of a pair file, in order and in constant memory."""

from xentail.batch.output import BatchTotals, print_verdicts, write_output, write_verdicts
from xentail.batch.records import build_output_record
from xentail.batch.runner import ProgressOptions, iterate_verdicts, judge_rows

__all__ = [
    "BatchTotals",
    "ProgressOptions",
    "build_output_record",
    "iterate_verdicts",
    "judge_rows",
    "print_verdicts",
    "write_output",
    "write_verdicts",
]
