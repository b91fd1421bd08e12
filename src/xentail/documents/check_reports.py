"""Machine-readable reports of `check`: CI diagnostics, and a log's JSON in constant memory."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from xentail.documents.check_results import CheckResult
from xentail.documents.ci_reports import CiReport, Diagnostic
from xentail.documents.claim_format import JsonObject, format_claim, format_summary
from xentail.documents.log_run import LogTotals
from xentail.formats.json_records import encode_json_line

_LOCATION_LINE = re.compile(r", line (\d+)$")
_NESTED_SECTIONS = ("claims", "skipped")


def create_document_report(result: CheckResult) -> CiReport:
    """Return the CI report of one document, with each problem at its claim's line."""
    fields, file = result.to_dict(), result.document.name
    diagnostics = [item for claim in fields["claims"] for item in _create_diagnostics(claim)]
    if not result.claims:
        diagnostics.append(Diagnostic("no_claims", format_summary(fields), file))
    return CiReport("check", [file], diagnostics, result.passed)


def create_log_report(records: Iterable[JsonObject], totals: LogTotals, path: Path) -> CiReport:
    """Consume `records`, which update `totals`, and locate each problem in the log at `path`."""
    diagnostics = []
    for record in records:
        match = _LOCATION_LINE.search(record["place"])
        record_diagnostics = [
            item for claim in record["claims"] for item in _create_diagnostics(claim)
        ]
        if "error" in record:
            record_diagnostics.append(Diagnostic("invalid_record", record["error"], ""))
        diagnostics += [
            replace(
                diagnostic,
                message=f"id {record['id']}: {diagnostic.message}",
                file=str(path),
                line=int(match[1]) if match else None,
            )
            for diagnostic in record_diagnostics
        ]
    if not totals.counts.total():
        diagnostics.append(Diagnostic("no_claims", format_summary(totals.to_dict()), str(path)))
    return CiReport("check", [str(path)], diagnostics, totals.passed)


def _create_diagnostics(claim: JsonObject) -> Iterator[Diagnostic]:
    rules = [] if claim["status"] == "supported" else [claim["status"]]
    line = None if "page" in claim else claim["line"]
    for rule in (*rules, *(warning["kind"] for warning in claim["warnings"])):
        yield Diagnostic(rule, format_claim(claim), claim["file"], line)


def encode_log_json(records: Iterable[JsonObject], totals: LogTotals) -> Iterator[bytes]:
    """Yield the parts of a JSON document that equals `LogResult.to_dict()`.

    The summary comes first but depends on all `records`, so the arrays are buffered on disk.
    """
    with ExitStack() as stack:
        files = {
            name: stack.enter_context(TemporaryFile()) for name in ("answers", *_NESTED_SECTIONS)
        }
        for record in records:
            answer = {key: value for key, value in record.items() if key not in _NESTED_SECTIONS}
            _append_item(files["answers"], answer)
            for name in _NESTED_SECTIONS:
                for item in record[name]:
                    _append_item(files[name], {"id": record["id"], **item})
        yield encode_json_line(totals.to_dict(), indent=2).removesuffix(b"\n}\n")
        for name, file in files.items():
            yield f',\n  "{name}": ['.encode()
            file.seek(0)
            yield from file
            yield b"\n  ]"
        yield b"\n}\n"


def _append_item(file: IO[bytes], item: JsonObject) -> None:
    file.write((b",\n    " if file.tell() else b"\n    ") + encode_json_line(item).rstrip())
