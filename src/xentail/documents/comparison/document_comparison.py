"""Comparison of two prose documents, whose sentences must be aligned first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from xentail.documents.comparison.code_blocks import list_comments
from xentail.documents.comparison.cross_references import mask_reference_labels
from xentail.documents.comparison.differences import OMISSION_KINDS, DifferenceFinder
from xentail.documents.comparison.document_checks import DocumentSide, ExactChecker, has_same_markup
from xentail.documents.comparison.findings import Finding, create_finding
from xentail.documents.comparison.results import DocumentDiff
from xentail.documents.comparison.table_cells import correct_cell_results, get_column_indices
from xentail.documents.comparison.text_comparison import SentenceResult, TextComparer, TextPair
from xentail.documents.comparison.untranslated import resolve_languages
from xentail.documents.inputs import DocumentSpan, split_document
from xentail.documents.skipped import SkippedSpan, list_skipped_content
from xentail.errors import InputError
from xentail.formats.documents import Document
from xentail.text.composition import compose_text, restore_spans
from xentail.verification import SentenceChunk

MAX_SENTENCES = 50_000

_HEADING_LABEL_PATTERN = re.compile(r"[^\W\d]+\s(?:[\d.]+|[A-Z]+)\.")
# A caption is a paragraph, so its number needs two parts to differ from the sentence "Press 1.".
_CAPTION_LABEL_PATTERN = re.compile(r"[^\W\d]+\s(?:\d+|[A-Z])(?:\.\d+)+\.")


def compare_documents(
    documents: tuple[Document, Document],
    paths: tuple[str, str],
    languages: Sequence[str | None],
    comparer: TextComparer,
) -> DocumentDiff:
    """Compare two documents.

    Args:
        documents: Versions A and B.
        paths: Their paths in finding ids.
        languages: Their languages, or None to detect one.
        comparer: Runs the models.

    Raises:
        InputError: If a document has more than `MAX_SENTENCES` sentences.
    """
    chunks = list(map(_split_sentences, documents, languages, strict=True))
    spans, block_ids, skipped = [], [], []
    for document, side_chunks in zip(documents, chunks, strict=True):
        if len(side_chunks) > MAX_SENTENCES:
            raise InputError(
                f"{document.name} has {len(side_chunks):,} sentences; "
                f"the limit is {MAX_SENTENCES:,}"
            )
        spans.append([DocumentSpan.from_passage(document, chunk) for chunk in side_chunks])
        block_ids.append([document.get_block(chunk.start).start for chunk in side_chunks])
        skipped += list_skipped_content(document, side_chunks)
    sentences = spans[0], spans[1]
    if not all(sentences):
        return DocumentDiff(
            *documents, sentences, [], _report_missing_file(*sentences, paths), skipped
        )

    chunks = [[replace(chunk, text=compose_text(chunk.text)) for chunk in side] for side in chunks]
    chunks = list(map(mask_reference_labels, chunks, documents, documents[::-1], strict=True))
    (comparison,) = comparer.compare_texts([TextPair(chunks, block_ids)])
    column_indices = list(map(get_column_indices, documents))
    comparison = correct_cell_results(comparison, documents, sentences, column_indices)
    sides = list(
        map(
            DocumentSide,
            documents,
            spans,
            block_ids,
            comparison.sentences,
            column_indices,
            strict=True,
        )
    )
    names = documents[0].name, documents[1].name
    inline_code = [list(map(side.list_code_spans, side.sentences)) for side in sides]
    findings = []
    for difference in DifferenceFinder(comparison, chunks, names, inline_code).find_differences():
        kind, (i, j), reason, score, word_spans = difference
        pair = None if i is None else spans[0][i], None if j is None else spans[1][j]
        a_spans, b_spans = (
            restore_spans(word_spans[side], sentence.text) if sentence else ()
            for side, sentence in enumerate(pair)
        )
        findings.append(
            create_finding(kind, pair, reason, paths, score=score, a_spans=a_spans, b_spans=b_spans)
        )
    for side in 0, 1:
        findings = _merge_missing_sections(findings, sides[side], side, names[1 - side])

    texts = [[chunk.text for chunk in side] for side in chunks]
    checker = ExactChecker(sides, paths, resolve_languages(languages, texts, paths))
    findings += checker.find_literal_differences(findings)
    if has_same_markup(*documents, "code_block"):
        findings += checker.find_code_block_differences(findings)
        skipped = list(_keep_only_comments(skipped))
    findings += checker.find_untranslated_sentences()
    a_links, b_links = map(_find_links, comparison.sentences)
    links = sorted({*a_links, *((i, j) for j, i in b_links)})
    return DocumentDiff(*documents, sentences, links, checker.sort_findings(findings), skipped)


def _split_sentences(document: Document, language: str | None) -> list[SentenceChunk]:
    """Split `document`, but keep a label such as "Chapter 3." or "Table 3.1." with its title."""
    chunks: list[SentenceChunk] = []
    for chunk in split_document(document, language):
        block = document.get_block(chunk.start)
        pattern = _HEADING_LABEL_PATTERN if block.kind == "heading" else _CAPTION_LABEL_PATTERN
        follows_label = (
            chunks
            and chunks[-1].start == block.start
            and pattern.fullmatch(compose_text(chunks[-1].text))
        )
        if follows_label:
            text = document.text[block.start : chunk.end]
            chunks[-1] = replace(chunks[-1], text=text, end=chunk.end)
        else:
            chunks.append(chunk)
    return chunks


def _find_links(results: Sequence[SentenceResult]) -> Iterator[tuple[int, int]]:
    """Yield each sentence's index with its top match's, unless it has no equivalent."""
    for index, result in enumerate(results):
        if result.is_aligned or not result.has_omission:
            yield index, result.matched_indices[0]


def _keep_only_comments(skipped: Sequence[SkippedSpan]) -> Iterator[SkippedSpan]:
    for span in skipped:
        if span.reason != "code_block":
            yield span
        elif comments := list_comments(span.text):
            yield replace(span, text="\n".join(comments), reason="code_comment")


def _report_missing_file(
    a_spans: Sequence[DocumentSpan], b_spans: Sequence[DocumentSpan], paths: tuple[str, str]
) -> list[Finding]:
    """Return one finding for a file whose other version is empty, or none if both are."""
    missing_path = paths[1] if a_spans else paths[0]
    state = f"missing or empty: {missing_path}" if missing_path else "missing."
    reason = f"The other version of this file is {state}"
    if a_spans:
        return [Finding("only_in_a", a_spans[0], None, reason, 1.0, paths)]
    return [Finding("only_in_b", None, b_spans[0], reason, 1.0, paths)] if b_spans else []


def _merge_missing_sections(
    findings: list[Finding], document: DocumentSide, side: int, other_name: str
) -> list[Finding]:
    """Replace the omissions within each section that the other version lacks with one finding."""
    omissions = {
        (finding.a or finding.b): finding
        for finding in findings
        if finding.kind == OMISSION_KINDS[side]
    }
    sections, end = [], 0
    for start, stop in _list_sections(document):
        if start < end or any(result.is_aligned for result in document.results[start:stop]):
            continue
        sentences = document.sentences[start:stop]
        parts = tuple(omissions[sentence] for sentence in sentences if sentence in omissions)
        if len(parts) < max(2, len(sentences) / 2):
            continue
        end = stop
        reason = f"{other_name} lacks this section of {len(sentences):,} sentences."
        sections.append(
            create_finding(
                OMISSION_KINDS[side],
                (None, sentences[0]) if side else (sentences[0], None),
                reason,
                parts[0].files,
                score=max(part.score for part in parts),
                id_fields=tuple(" ".join(sentence.text.split()) for sentence in sentences),
                parts=parts,
            )
        )
    merged_findings = {part for section in sections for part in section.parts}
    return [finding for finding in findings if finding not in merged_findings] + sections


def _list_sections(side: DocumentSide) -> list[tuple[int, int]]:
    """Return the sentence range of each heading with its subsections, in order of start."""
    sections = []
    open_headings: list[tuple[int, int]] = []  # The depth and the index of the first sentence.
    for index, sentence in enumerate(side.sentences):
        block = side.document.get_block(sentence.start)
        if block.kind != "heading" or (index and side.block_ids[index - 1] == block.start):
            continue
        while open_headings and open_headings[-1][0] >= len(block.heading_path):
            sections.append((open_headings.pop()[1], index))
        open_headings.append((len(block.heading_path), index))
    sections += [(start, len(side.sentences)) for _, start in open_headings]
    return sorted(sections, key=itemgetter(0))
