"""The text output of `xentail check`."""

from collections import Counter
from collections.abc import Iterable

import click

from xentail.cli.reports import print_skipped_files
from xentail.cli.terminal import LABEL_COLORS, sanitize_line
from xentail.documents import CheckResult
from xentail.documents.claim_format import (
    JsonObject,
    format_confidence,
    format_evidence,
    format_explanation,
    format_location,
    format_summary,
    split_at_spans,
)
from xentail.documents.log_run import LogTotals
from xentail.documents.skipped import NON_CLAIM_REASONS
from xentail.formats.documents import format_reason_counts
from xentail.resources.progress import ProgressBar

STATUS_COLORS = {
    "supported": LABEL_COLORS["entailment"],
    "contradicted": LABEL_COLORS["contradiction"],
    "unsupported": LABEL_COLORS["neutral"],
}


def print_result(result: CheckResult, verbose: bool) -> None:
    """Print a document's claims and its summary. `verbose` adds the engine's reasons."""
    fields = result.to_dict()
    _print_claims(fields, verbose)
    print_skipped_files(result.skipped)
    _print_summary(fields, Counter(span.reason for span in result.skipped))


def print_log(records: Iterable[JsonObject], totals: LogTotals, verbose: bool) -> None:
    """Print each of `records` as it arrives, and then `totals`, which they update."""
    for record in records:
        with ProgressBar.external_write_mode():
            click.secho(sanitize_line(f"{record['place']} (id {record['id']})"), bold=True)
            if "error" in record:
                click.secho(sanitize_line(f"not checked: {record['error']}") + "\n", fg="red")
            elif record["refused"]:
                click.secho("refused", fg="yellow", bold=True)
            _print_claims(record, verbose)
    _print_summary(totals.to_dict(), totals.skip_reasons)


def _print_summary(summary: JsonObject, skip_reasons: Counter[str]) -> None:
    refusals = f"{count:,} refused" if (count := summary.get("refusals")) else ""
    parts = format_summary(summary), refusals, format_reason_counts(skip_reasons)
    click.secho("; ".join(filter(None, parts)), bold=True)


def _print_claims(result: JsonObject, verbose: bool) -> None:
    non_claims = [span["text"] for span in result["skipped"] if span["reason"] in NON_CLAIM_REASONS]
    if non_claims:
        click.secho(sanitize_line(f"Not claims: {'; '.join(non_claims)}") + "\n", dim=True)
    for claim in result["claims"]:
        status = click.style(claim["status"], fg=STATUS_COLORS[claim["status"]], bold=True)
        location = sanitize_line(format_location(claim))
        click.echo(f"{location}: {status} ({format_confidence(claim)})")
        click.echo(f"  {_highlight_spans(claim)}")
        for location, text in format_evidence(claim):
            prefix = click.style(f"{sanitize_line(location)}:", dim=True)
            click.echo(f"    {prefix} {sanitize_line(text)}")
        for line in format_explanation(claim):
            click.echo(f"    {sanitize_line(line)}")
        for line in claim["details"]["engine_reasons"] if verbose else ():
            click.secho(f"    {sanitize_line(line)}", dim=True)
        click.echo()


def _highlight_spans(claim: JsonObject) -> str:
    parts = []
    for text, is_unsupported in split_at_spans(claim):
        part = sanitize_line(f"|{text}|")[1:-1]  # The bars keep the spaces at both ends.
        parts.append(click.style(part, fg="red", bold=True) if is_unsupported else part)
    return "".join(parts)
