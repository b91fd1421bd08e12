"""The `xentail batch` command."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.files import add_read_options
from xentail.cli.options import add_judge_options, create_judge
from xentail.errors import InputError
from xentail.formats import ReadOptions, read_pairs
from xentail.formats.tables import read_records
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.batch import BatchTotals
    from xentail.config import JudgeConfig

# The progress bar of a larger file has no total, as counting its rows would delay the start.
MAX_COUNTED_FILE_BYTES = 20_000_000


@click.command("batch")
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path), default="-")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    type=click.Path(allow_dash=True, path_type=Path),
    help="A .jsonl, .json, .csv, .tsv, .xlsx or .xml file.  "
    "[default: JSON Lines on standard output]",
)
@click.option("--resume", is_flag=True, help="Resume an interrupted run that wrote to OUT.")
@click.option(
    "--ray",
    "ray_address",
    metavar="ADDRESS",
    help="Run on the Ray cluster at ADDRESS, or auto. "
    "FILE and OUT are then directories of JSON Lines or Parquet files.",
)
@add_judge_options()
@add_read_options(gold=False)
def run_batch(
    file: Path,
    output: Path | None,
    resume: bool,
    ray_address: str | None,
    config: JudgeConfig,
    read_options: ReadOptions,
) -> None:
    """Judge every pair in FILE, or on standard input.

    FILE is RTE XML, CSV, TSV, JSON Lines, JSON or a workbook. The output has the input's rows in
    order, with a verdict added. An invalid row gets an error instead, and the exit status is 2.
    """
    if str(output) == "-":
        output = None
    if not output and (resume or ray_address):
        raise click.UsageError(f"{'--ray' if ray_address else '--resume'} requires -o OUT.")
    if ray_address and output:
        from xentail.distributed import judge_directory

        totals = judge_directory(ray_address, file, output, config, read_options, resume=resume)
    else:
        totals = _judge_file(file, output, resume, config, read_options)
    if totals.errors:
        raise InputError(
            f"{totals.errors:,} of {totals.rows:,} rows could not be judged. "
            f"The first is {totals.first_error}"
        )
    if not totals.rows:
        click.echo("The input has no pairs", err=True)


def _judge_file(
    path: Path, output: Path | None, resume: bool, config: JudgeConfig, read_options: ReadOptions
) -> BatchTotals:
    from xentail.batch import ProgressOptions, iterate_verdicts, print_verdicts, write_verdicts

    validate_output_path(output, path, config.model)
    judge, rows = create_judge(config), read_pairs(path, read_options)
    is_stream = not path.is_file()
    if output:
        total = _count_rows(path, read_options)
        return write_verdicts(judge, rows, output, resume=resume, total=total, streaming=is_stream)
    # Verdicts printed to a terminal already show the progress.
    progress = None if sys.stdout.isatty() else ProgressOptions(_count_rows(path, read_options))
    results = iterate_verdicts(judge, rows, streaming=is_stream, progress=progress)
    return print_verdicts(results, sys.stdout.buffer)


def _count_rows(path: Path, read_options: ReadOptions) -> int | None:
    """Return the total for the progress bar, or None if there is no bar or counting is slow."""
    if sys.stderr.isatty() and path.is_file() and path.stat().st_size <= MAX_COUNTED_FILE_BYTES:
        with suppress(InputError):  # reading the pairs reports it
            records = read_records(path, read_options.get_required_columns(), read_options)
            return sum(1 for _ in records)
    return None
