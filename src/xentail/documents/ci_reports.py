"""Reports for continuous integration: GitHub workflow commands, SARIF 2.1.0 and JUnit XML."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from xentail import __version__
from xentail.errors import validate_choice
from xentail.formats.json_records import encode_json_line

# Control characters, and the code points that XML 1.0 or UTF-8 cannot represent.
_UNSAFE_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_GITHUB_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_GITHUB_PROPERTY_ESCAPES = _GITHUB_MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


@dataclass(frozen=True)
class Diagnostic:
    """One problem at one location.

    Attributes:
        rule: The kind of problem, such as "conflict".
        message: The explanation. It may have several lines.
        file: The file's path, absolute or relative to the working directory.
        line: The 1-based line number, or None if the file has no lines.
        fingerprint: An id that is stable when the text moves, if there is one.
    """

    rule: str
    message: str
    file: str
    line: int | None = None
    fingerprint: str | None = None


@dataclass(frozen=True)
class CiReport:
    """The outcome of one command.

    Attributes:
        command: The command's name, such as "diff".
        files: The files that were checked. JUnit has a passing test for each without a diagnostic.
        diagnostics: The problems.
        passed: Whether the command exits with 0. If so, the diagnostics are only warnings.
    """

    command: str
    files: Sequence[str]
    diagnostics: Sequence[Diagnostic]
    passed: bool

    @property
    def level(self) -> str:
        """The severity of the diagnostics, as both GitHub and SARIF name it."""
        return "warning" if self.passed else "error"


def format_ci_report(report: CiReport, format_name: str) -> bytes:
    """Return `report` as UTF-8 in the format `format_name`, a key of `CI_FORMATTERS`."""
    validate_choice("format", format_name, CI_FORMATTERS)
    return CI_FORMATTERS[format_name](report)


def _format_github(report: CiReport) -> bytes:
    lines = []
    for diagnostic in report.diagnostics:
        properties = {
            "file": _get_display_path(diagnostic.file),
            "line": diagnostic.line,
            "title": f"xentail {report.command}: {diagnostic.rule}",
        }
        formatted_properties = ",".join(
            f"{name}={_sanitize_text(str(value)).translate(_GITHUB_PROPERTY_ESCAPES)}"
            for name, value in properties.items()
            if value
        )
        message = _sanitize_text(diagnostic.message).translate(_GITHUB_MESSAGE_ESCAPES)
        lines.append(f"::{report.level} {formatted_properties}::{message}\n")
    return "".join(lines).encode()


def _format_sarif(report: CiReport) -> bytes:
    rules = sorted({diagnostic.rule for diagnostic in report.diagnostics})
    driver = {"name": "xentail", "version": __version__, "rules": [{"id": rule} for rule in rules]}
    results = [_create_sarif_result(diagnostic, report.level) for diagnostic in report.diagnostics]
    log = {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }
    return encode_json_line(log, indent=2)


def _create_sarif_result(diagnostic: Diagnostic, level: str) -> dict[str, Any]:
    path = Path(_get_display_path(diagnostic.file))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if diagnostic.line:
        location["region"] = {"startLine": diagnostic.line}
    # In a SARIF message, brackets delimit a link and braces an argument.
    message = re.sub(r"[\\\[\]]", r"\\\g<0>", _sanitize_text(diagnostic.message))
    result = {
        "ruleId": diagnostic.rule,
        "level": level,
        "message": {"text": re.sub("[{}]", r"\g<0>\g<0>", message)},
        "locations": [{"physicalLocation": location}],
    }
    if diagnostic.fingerprint:
        result["partialFingerprints"] = {"xentail/v1": diagnostic.fingerprint}
    return result


def _format_junit(report: CiReport) -> bytes:
    diagnostics_by_file: dict[str, list[Diagnostic]] = {file: [] for file in report.files}
    for diagnostic in report.diagnostics:
        diagnostics_by_file.setdefault(diagnostic.file, []).append(diagnostic)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=f"xentail {report.command}")
    for file, diagnostics in diagnostics_by_file.items():
        path = _sanitize_text(_get_display_path(file))
        if not diagnostics:
            ElementTree.SubElement(suite, "testcase", classname=path, name=path, file=path)
        # CI servers merge test cases that have the same name, so each one is numbered.
        for number, diagnostic in enumerate(diagnostics, 1):
            location = f"{path}:{diagnostic.line}" if diagnostic.line else path
            name = f"{location} {diagnostic.rule} #{number}"
            case = ElementTree.SubElement(suite, "testcase", classname=path, name=name, file=path)
            message = _sanitize_text(diagnostic.message)
            attributes = {"type": diagnostic.rule, "message": message.partition("\n")[0]}
            tag = ("system-out", {}) if report.passed else ("failure", attributes)
            ElementTree.SubElement(case, *tag).text = message
    failure_count = 0 if report.passed else len(report.diagnostics)
    suite.attrib |= {"tests": str(len(suite)), "failures": str(failure_count), "errors": "0"}
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _get_display_path(file: str) -> str:
    """Return `file` relative to the working directory if possible, as annotations require."""
    path = Path(file)
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def _sanitize_text(text: str) -> str:
    return _UNSAFE_CHARACTER.sub("\ufffd", text)


CI_FORMATTERS: dict[str, Callable[[CiReport], bytes]] = {
    "sarif": _format_sarif,
    "github": _format_github,
    "junit": _format_junit,
}
