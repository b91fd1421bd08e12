"""`diff`, which finds the differences between language versions of documents and strings."""

import logging
import os
from collections.abc import Collection, Sequence, Set
from dataclasses import replace
from pathlib import Path

from xentail.documents.accepted_findings import resolve_accepted_ids, write_accepted
from xentail.documents.comparison.diff_inputs import (
    list_bilingual_files,
    load_pair,
    pair_versions,
    select_changed_pairs,
)
from xentail.documents.comparison.document_comparison import compare_documents
from xentail.documents.comparison.results import DiffResult
from xentail.documents.comparison.text_comparison import TextComparer
from xentail.documents.comparison.unit_comparison import compare_units
from xentail.documents.inputs import DocumentLike, get_default_judge
from xentail.documents.outcome import validate_threshold
from xentail.documents.skipped import SkippedSpan
from xentail.errors import InputError
from xentail.judge import Judge
from xentail.text.languages import normalize_language

logger = logging.getLogger(__name__)


def diff(
    a: DocumentLike | list[DocumentLike],
    b: DocumentLike | list[DocumentLike] | None = None,
    *,
    judge: Judge | None = None,
    a_lang: str | None = None,
    b_lang: str | None = None,
    accepted: Collection[str] = (),
    threshold: float = 1.0,
    encoding: str | None = None,
    aligned: bool = False,
    since: str | None = None,
    cache_directory: str | os.PathLike[str] | None = None,
    worst_first: bool = False,
) -> DiffResult:
    """Compare versions of a document or a message catalog, or directories file by file.

    JSON and YAML files are paired by key, and subtitles by time.

    Args:
        a: The first version. A string is text, and a `Path` is a file or a directory. If `b` is
            None, a PO, XLIFF or TMX file, a directory of them, or a list of those.
        b: The second version, or a list of versions that are each compared with `a`.
        judge: The judge to use. Defaults to a shared `Judge()`.
        a_lang: The language of `a`. Detected by default.
        b_lang: The language of `b`. Detected by default.
        accepted: The ids of findings that do not count, as `read_accepted` returns them.
        threshold: The minimum share of sentences in no finding for `passed`, from 0 to 1.
        encoding: The character encoding of the text files that are read.
        aligned: Whether line N of `a` corresponds to line N of `b`.
        since: A Git revision. Pairs of files that have not changed since then are skipped.
        cache_directory: Where to keep model outputs between runs. No text is stored.
        worst_first: Whether to order the findings by severity instead of by position.

    Returns:
        The findings and the direction of entailment. Its truth value is `passed`.

    Raises:
        InputError: If a document cannot be read, or neither side has a sentence.
    """
    validate_threshold(threshold)
    judge = judge or get_default_judge()
    codes = a_lang or judge.config.text_lang, b_lang or judge.config.hypothesis_lang
    languages = [normalize_language(code) if code else None for code in codes]
    if b is None:
        pairs, skipped_files = list_bilingual_files(_convert_to_list(a))
    elif isinstance(a, list):
        raise InputError("a must be one version if b is specified, not a list")
    else:
        targets = _convert_to_list(b)
        if len(targets) > 1 and languages[1]:
            raise InputError("the language of b can be specified only for a single version")
        pairs, skipped_files = pair_versions(a, targets)
    unchanged_files: list[SkippedSpan] = []
    if since is not None:
        pairs, unchanged_files = select_changed_pairs(pairs, since)
    # All files are read before any inference, so that an unreadable one fails immediately.
    loaded_pairs = [load_pair(pair, aligned, encoding) for pair in pairs]
    comparer = TextComparer(judge, None if cache_directory is None else Path(cache_directory))
    result = DiffResult(
        tuple(
            compare_units(content, names, paths, languages, comparer)
            if isinstance(content, list)
            else compare_documents(content, paths, languages, comparer)
            for content, names, paths in loaded_pairs
        ),
        threshold=threshold,
        skipped_files=(*skipped_files, *unchanged_files),
        worst_first=worst_first,
    )
    if not any(result.sentences.values()) and not unchanged_files:
        raise InputError("there is no sentence to compare on either side")
    return replace(result, accepted_ids=resolve_accepted_ids(result.all_findings, accepted))


def accept_findings(result: DiffResult, path: Path, previous_ids: Set[str]) -> DiffResult:
    """Replace a file of accepted findings with the current findings, and log the changes.

    Args:
        result: The result of `diff` with `accepted=previous_ids`.
        path: The file to write.
        previous_ids: The ids that the file contained.

    Returns:
        A copy of `result` in which every finding is accepted.
    """
    findings = result.all_findings
    write_accepted(findings, path)
    current_ids = frozenset(finding.id for finding in findings)
    merged_ids = {part.id for finding in findings for part in finding.parts}
    migrated_ids = previous_ids & {finding.format_1_id for finding in findings}
    logger.info(
        f"Wrote {path}: {len(current_ids - result.accepted_ids):,} added, "
        f"{len(previous_ids - current_ids - migrated_ids - merged_ids):,} removed"
        + (f", {len(migrated_ids):,} migrated from format 1" if migrated_ids else "")
    )
    return replace(result, accepted_ids=current_ids)


def _convert_to_list(value: DocumentLike | list[DocumentLike]) -> Sequence[DocumentLike]:
    return value if isinstance(value, list) else [value]
