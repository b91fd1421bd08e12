"""The `xentail diff` command."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.files import OUTPUT_FILE
from xentail.cli.options import add_judge_options, print_json
from xentail.cli.reports import (
    DOCUMENT_PATH,
    add_report_options,
    create_judge_with_progress,
    print_skipped_files,
    select_output_format,
    validate_document_paths,
    write_html_report,
)
from xentail.cli.terminal import LABEL_COLORS, sanitize_line
from xentail.errors import InputError
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.config import JudgeConfig
    from xentail.datatypes import Span
    from xentail.documents import DiffResult
    from xentail.documents.inputs import DocumentLike

FINDING_COLORS = {
    "only_in_a": "yellow",
    "only_in_b": "cyan",
    "conflict": "red",
    "untranslated": "magenta",
}


@click.command("diff")
@click.argument("a", type=DOCUMENT_PATH)
@click.argument("targets", metavar="[B]...", nargs=-1, type=DOCUMENT_PATH)
@click.option("--aligned", is_flag=True, help="Compare line N of A with line N of B.")
@click.option("--a-lang", metavar="CODE", help="A's language.  [default: detected]")
@click.option("--b-lang", metavar="CODE", help="B's language.  [default: detected]")
@click.option("--since", metavar="REF", help="Skip files unchanged since this Git revision.")
@click.option(
    "--cache-dir",
    "cache_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep model outputs here, so that only changed text is scored again. Stores no text.",
)
@click.option("--worst-first", is_flag=True, help="Order findings by severity, not by position.")
@click.option(
    "--accepted", "accepted_path", type=OUTPUT_FILE, help="A file of accepted findings to ignore."
)
@click.option("--accept", is_flag=True, help="Write the current findings to the --accepted file.")
@add_report_options("Exit with 1 if the fraction of shared sentences is lower.  [default: 1]")
@add_judge_options(exclude=("labels", "min_confidence"))
def run_diff(
    a: Path,
    targets: tuple[Path, ...],
    aligned: bool,
    a_lang: str | None,
    b_lang: str | None,
    since: str | None,
    cache_directory: Path | None,
    worst_first: bool,
    accepted_path: Path | None,
    accept: bool,
    output_format: str | None,
    threshold: float,
    html_path: Path | None,
    encoding: str | None,
    as_json: bool,
    config: JudgeConfig,
) -> None:
    """Report what only A or only B says, their conflicts, and untranslated text.

    A and each B are documents, JSON or YAML message catalogs, subtitles, or directories of them,
    in any languages. A PO, XLIFF or TMX file, or a directory of them, needs no B.
    """
    from xentail.documents import accept_findings, diff, read_accepted
    from xentail.documents.ci_reports import format_ci_report
    from xentail.formats.localization import is_bilingual_file

    if accept and not accepted_path:
        raise click.UsageError("--accept requires --accepted FILE.")
    if accept and since is not None:
        raise click.UsageError("--accept with --since would drop the findings of unchanged files.")
    output_format = select_output_format(output_format, as_json)
    paths = [a, *targets]
    validate_document_paths(paths, html_path, accepted_path, config.model)
    validate_output_path(accepted_path if accept else None, *paths)
    if accepted_path and not (accept or accepted_path.exists()):
        raise InputError(f"{accepted_path} does not exist. Add --accept to create it.")
    # Read the file even with --accept, so that an unrelated file is never overwritten.
    accepted_ids = (
        read_accepted(accepted_path) if accepted_path and accepted_path.exists() else set()
    )
    versions: list[DocumentLike] = [*paths]
    is_bilingual = not targets or all(map(is_bilingual_file, paths))
    with create_judge_with_progress(config) as judge:
        result = diff(
            versions if is_bilingual else a,
            None if is_bilingual else versions[1:],
            judge=judge,
            a_lang=a_lang,
            b_lang=b_lang,
            accepted=accepted_ids,
            threshold=threshold,
            encoding=encoding,
            aligned=aligned,
            since=since,
            cache_directory=cache_directory,
            worst_first=worst_first,
        )
    if accept and accepted_path:
        result = accept_findings(result, accepted_path, accepted_ids)
    write_html_report(result, html_path)
    if output_format == "json":
        print_json(result.to_dict())
    elif output_format != "text":
        click.echo(format_ci_report(result.to_ci_report(), output_format), nl=False)
    else:
        _print_result(result)
    if not result.passed:
        raise click.exceptions.Exit(1)


def _print_result(result: DiffResult) -> None:
    from xentail.documents.comparison.findings import FINDING_KIND_NAMES
    from xentail.documents.report import describe_direction

    findings = result.findings
    for finding in findings:
        name = click.style(
            FINDING_KIND_NAMES[finding.kind], FINDING_COLORS[finding.kind], bold=True
        )
        key = f" [{sanitize_line(finding.key)}]" if finding.key else ""
        click.echo(f"{name}{key}: {sanitize_line(finding.reason)}")
        for sentence, spans in finding.quotations:
            location = click.style(f"{sanitize_line(str(sentence))}:", dim=True)
            click.echo(f"  {location} {_underline_spans(sentence.text, spans)}")
        click.echo()
    print_skipped_files([span for span in result.skipped if span.reason != "unchanged"])
    kind_counts = Counter(finding.kind for finding in findings)
    counts = [
        f"{kind_counts[kind]} {FINDING_KIND_NAMES[kind]}"
        for kind in ("only_in_a", "only_in_b", "conflict")
    ]
    counts[-1] += "" if kind_counts["conflict"] == 1 else "s"
    if kind_counts["untranslated"]:
        counts.append(f"{kind_counts['untranslated']} untranslated")
    if accepted_count := len(result.all_findings) - len(findings):
        counts.append(f"{accepted_count} accepted")
    click.echo(f"{', '.join(counts)}; {result.shared:.1%} of sentences are shared")
    direction = click.style(result.direction, fg=LABEL_COLORS[result.direction], bold=True)
    click.echo(f"{direction}: {describe_direction(result)}")


def _underline_spans(text: str, spans: Sequence[Span]) -> str:
    from xentail.text.spans import project_spans

    line = sanitize_line(text)
    for span in reversed(project_spans(spans, text, line)):
        line = line[: span.start] + click.style(span.text, underline=True) + line[span.end :]
    return line
