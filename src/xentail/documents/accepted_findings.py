"""The file of accepted findings, which keeps known differences from failing a build."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from xentail.documents.comparison.findings import Finding
from xentail.errors import InputError
from xentail.formats.encoding import open_output, read_text
from xentail.formats.json_records import parse_json
from xentail.resources.storage import write_atomically

logger = logging.getLogger(__name__)

FORMAT_VERSION = 2


def write_accepted(findings: Iterable[Finding], path: Path) -> None:
    """Write a file of accepted findings atomically.

    Args:
        findings: The findings. Only their ids are read back. Paths and texts are for reviewers.
        path: The file to replace.
    """
    entries = {
        finding.id: {"id": finding.id, "kind": finding.kind, "files": finding.files}
        | {side: span.text for side, span in finding.sides.items()}
        for finding in findings
    }
    with write_atomically(path) as temporary_path, open_output(temporary_path) as file:
        content = {"format": FORMAT_VERSION, "findings": list(entries.values())}
        file.write(json.dumps(content, ensure_ascii=False, indent=2) + "\n")


def read_accepted(path: Path) -> set[str]:
    """Read the ids of accepted findings.

    Args:
        path: A file from `write_accepted`, or the JSON of a `DiffResult`.

    Returns:
        The ids, for the `accepted` argument of `diff`.

    Raises:
        InputError: If the file is unreadable, malformed or of an unsupported format version.
    """
    text = read_text(path)
    try:
        content = parse_json(text)
        version = content.get("format", FORMAT_VERSION)
        if version in (1, FORMAT_VERSION):
            return {finding["id"] for finding in content["findings"]}
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    except AttributeError, KeyError, TypeError:
        raise InputError(f'{path} must have a list of "findings", each with an "id"') from None
    raise InputError(f"{path} has format {version!r}; supported formats are 1 and {FORMAT_VERSION}")


def resolve_accepted_ids(findings: Iterable[Finding], accepted: Collection[str]) -> frozenset[str]:
    """Return the current ids of the `findings` that `accepted` lists by an id of either format.

    A format 1 entry records no directory, and one entry stood for every finding with its id. It
    still accepts them all, and a warning names their files if there is more than one. A missing
    section is also accepted if each of its sentences is, which is how 0.4.0 recorded it.
    """
    accepted = frozenset(accepted)
    resolved_ids = set()
    paths_by_entry = defaultdict(set)
    for finding in findings:
        if finding.id in accepted or (
            finding.parts and all({part.id, part.format_1_id} & accepted for part in finding.parts)
        ):
            resolved_ids.add(finding.id)
        elif finding.format_1_id in accepted:
            resolved_ids.add(finding.id)
            paths_by_entry[finding.format_1_id].add(finding.files[0] or finding.files[1])
    for entry_id, paths in paths_by_entry.items():
        if len(paths) > 1:
            logger.warning(
                "The format 1 entry %s records no directory, so it accepts a finding in each of "
                "%s. Review them, then accept the findings again to write format 2",
                entry_id,
                ", ".join(map(repr, sorted(paths))),
            )
    return frozenset(resolved_ids)
