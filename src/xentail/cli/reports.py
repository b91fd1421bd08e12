"""The options, path validation and HTML report that `check` and `diff` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.files import OUTPUT_FILE, encoding_option
from xentail.cli.options import CommandDecorator, CommandFunction, create_judge, json_option
from xentail.cli.terminal import sanitize_line
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.config import JudgeConfig
    from xentail.documents import CheckResult, DiffResult, LogResult
    from xentail.documents.skipped import SkippedSpan
    from xentail.judge import Judge

MAX_PRINTED_FILES = 10
DOCUMENT_PATH = click.Path(exists=True, allow_dash=True, path_type=Path)


def add_report_options(threshold_help: str) -> CommandDecorator:
    """Return a decorator that adds --threshold, --html, --encoding, --format and --json."""
    html_option = click.option(
        "--html", "html_path", type=OUTPUT_FILE, help="Also write a side-by-side HTML report."
    )
    format_option = click.option(
        "--format",
        "output_format",
        type=click.Choice(["text", "json", "sarif", "github", "junit"]),
        help="The output format.  [default: text]",
    )
    threshold_option = click.option(
        "--threshold", type=click.FloatRange(0, 1), default=1.0, help=threshold_help
    )

    def decorate_command(function: CommandFunction) -> CommandFunction:
        return threshold_option(html_option(encoding_option(format_option(json_option(function)))))

    return decorate_command


def select_output_format(output_format: str | None, as_json: bool) -> str:
    """Return the format that --format and --json select."""
    if as_json and output_format not in (None, "json"):
        raise click.UsageError(f"--json conflicts with --format {output_format}.")
    return "json" if as_json else output_format or "text"


def validate_document_paths(
    document_paths: Sequence[Path], html_path: Path | None, *other_paths: Path | None
) -> None:
    """Check that standard input is read at most once, and that the report overwrites no input.

    Args:
        document_paths: The input files and directories. "-" is standard input.
        html_path: The report's output path, if any.
        *other_paths: Other files that the command reads or writes.
    """
    from xentail.documents.directories import list_documents

    if list(map(str, document_paths)).count("-") > 1:
        raise click.UsageError("Only one document can be read from standard input (-).")
    directories = [path for path in document_paths if html_path and path.is_dir()]
    nested_paths = [path for directory in directories for path in list_documents(directory)]
    validate_output_path(html_path, *document_paths, *nested_paths, *other_paths)


@contextmanager
def create_judge_with_progress(config: JudgeConfig) -> Iterator[Judge]:
    """Yield a judge that shows a progress counter on a terminal after three seconds."""
    from xentail.resources.progress import ProgressBar

    judge = create_judge(config)
    with ProgressBar(desc="Scoring", unit=" passages", delay=3) as progress_bar:
        yield judge.with_progress_callback(progress_bar.update)


def print_skipped_files(skipped: Sequence[SkippedSpan]) -> None:
    """Name the first skipped files. The summary counts all, and the JSON output lists them."""
    files = [span for span in skipped if not span.text and span.page is None]
    lines = [f"Skipped {span.file}: {span.reason.replace('_', ' ')}" for span in files]
    if len(lines) > MAX_PRINTED_FILES:
        lines[MAX_PRINTED_FILES:] = [f"Skipped {len(lines) - MAX_PRINTED_FILES:,} more files"]
    if lines:
        click.secho("\n".join(map(sanitize_line, lines)) + "\n", dim=True)


def write_html_report(result: CheckResult | LogResult | DiffResult, path: Path | None) -> None:
    """Write the report of `result` atomically, unless `path` is None."""
    from xentail.documents import html_report
    from xentail.formats.encoding import open_output
    from xentail.resources.storage import write_atomically

    if path:
        with write_atomically(path) as temporary_path, open_output(temporary_path) as file:
            file.write(html_report(result))
