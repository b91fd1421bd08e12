"""Comparison of translation units: strings that a file has already paired."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from xentail.documents.comparison.cldr_names import compare_cldr_names
from xentail.documents.comparison.differences import OMISSION_KINDS, Difference, DifferenceFinder
from xentail.documents.comparison.findings import (
    FINDING_KINDS,
    Finding,
    create_finding,
    describe_difference,
    locate_values,
)
from xentail.documents.comparison.inline_code import find_unmatched_backtick_code
from xentail.documents.comparison.links import find_unmatched_links
from xentail.documents.comparison.locales import parse_declared_language
from xentail.documents.comparison.placeholders import (
    expand_icu_messages,
    find_unmatched_tags,
    is_date_format,
    mask_markup,
    remove_accelerators,
)
from xentail.documents.comparison.results import DocumentDiff
from xentail.documents.comparison.scoring import FINDING_THRESHOLD
from xentail.documents.comparison.text_comparison import TextComparer, TextComparison, TextPair
from xentail.documents.comparison.untranslated import (
    describe_wrong_language,
    detect_wrong_language,
    resolve_languages,
)
from xentail.documents.inputs import DocumentSpan
from xentail.documents.skipped import SkippedSpan
from xentail.formats.documents import Document
from xentail.formats.localization import Message, TranslationUnit
from xentail.formats.localization.units import COUNTS_BY_PLURAL_CATEGORY, Scalar
from xentail.text.composition import compose_text
from xentail.text.length import estimate_text_length
from xentail.text.placeholders import find_unmatched_placeholders
from xentail.text.spans import project_spans
from xentail.verification import SentenceChunk, split_into_chunks
from xentail.verification.sentence_chunks import MAX_CHUNK_LENGTH

# Two strings differ if either one's entailment probability is below the threshold for the source.
# The models have lower confidence in the faithful translation of a short string.
PHRASE_THRESHOLD, SENTENCE_THRESHOLD = 0.15, 0.25
MAX_PHRASE_LENGTH = 50


@dataclass(frozen=True)
class _Entry:
    """A unit with its locations and languages. A blank string has no span."""

    unit: TranslationUnit
    spans: tuple[DocumentSpan | None, DocumentSpan | None]
    languages: Sequence[str | None]
    names: tuple[str, str]
    paths: tuple[str, str]

    @property
    def falls_back_to_source(self) -> bool:
        """Whether this is a bilingual catalog for the source's language, which may stay empty."""
        source_language, target_language = self.languages
        is_bilingual = self.paths[0] == self.paths[1]
        return is_bilingual and bool(source_language) and source_language == target_language

    def create_finding(self, kind: str, reason: str, *id_fields: str, **fields: Any) -> Finding:
        # Both strings are in the id, so that an edit to either one reopens an accepted finding.
        texts = [span.text if span else "" for span in self.spans]
        id_fields = (self.unit.key or "", self.unit.target_language or "", *texts, *id_fields)
        return create_finding(
            kind, self.spans, reason, self.paths, key=self.unit.key, id_fields=id_fields, **fields
        )


def compare_units(
    units: Sequence[TranslationUnit],
    names: tuple[str, str],
    paths: tuple[str, str],
    languages: Sequence[str | None],
    comparer: TextComparer,
) -> DocumentDiff:
    """Compare the source and the target of each unit.

    Args:
        units: The units of one bilingual file or of one pair of files.
        names: The display names of the source file and the target file.
        paths: Their paths in finding ids.
        languages: Their languages. None selects the one that the file declares, or detection.
        comparer: Runs the models.

    Returns:
        The comparison. Its documents consist of the strings, separated by blank lines.
    """
    skipped = [
        SkippedSpan(names[0], unit.source.line, None, 0, 0, unit.source.text, "not_translatable")
        for unit in units
        if unit.source and not unit.is_translatable
    ]
    units = [unit for unit in units if unit.is_translatable]
    a, a_spans = _create_document([unit.source for unit in units], names[0])
    b, b_spans = _create_document([unit.target for unit in units], names[1])
    sentences = list(filter(None, a_spans)), list(filter(None, b_spans))
    texts = [[mask_markup(compose_text(span.text)) for span in side] for side in sentences]
    default_languages = resolve_languages(languages, texts, paths)
    if names[0] == names[1]:  # Both sides are in one file, so reasons need other names.
        names = "The source", "The translation"
    findings: list[list[Finding]] = []
    tasks: list[tuple[int, _Entry, TextPair]] = []
    for index, unit in enumerate(units):
        declared_locales = unit.source_language, unit.target_language
        unit_languages = [
            languages[side] or parse_declared_language(locale) or default_languages[side]
            for side, locale in enumerate(declared_locales)
        ]
        entry = _Entry(unit, (a_spans[index], b_spans[index]), unit_languages, names, paths)
        exact_findings, text_pairs = _check_entry(entry)
        findings.append(exact_findings)
        tasks += [(index, entry, pair) for pair in text_pairs]
    for index, finding in _run_model_checks(tasks, comparer).items():
        findings[index].append(finding)
    a_indices, b_indices = ({span: i for i, span in enumerate(side)} for side in sentences)
    links = [(a_indices[x], b_indices[y]) for x, y in zip(a_spans, b_spans, strict=True) if x and y]
    all_findings = [finding for unit_findings in findings for finding in unit_findings]
    return DocumentDiff(a, b, sentences, links, all_findings, skipped)


def _run_model_checks(
    tasks: Sequence[tuple[int, _Entry, TextPair]], comparer: TextComparer
) -> dict[int, Finding]:
    """Return at most one finding for each unit index in `tasks`. A swap takes precedence."""
    findings: dict[int, Finding] = {}
    pairs = [pair for _, _, pair in tasks]
    results = zip(comparer.compare_texts(pairs), comparer.find_swap_distances(pairs), strict=True)
    for task_index, (comparison, swap_distance) in enumerate(results):
        index, entry, pair = tasks[task_index]
        other_index, other_entry, _ = tasks[task_index - swap_distance]
        if other_index != index:
            findings[index] = _report_swap(entry, other_entry)
            findings[other_index] = _report_swap(other_entry, entry)
        elif index not in findings and (
            difference := _select_difference(comparison, pair, entry.names)
        ):
            findings[index] = _convert_difference(difference, entry, pair)
    return findings


def _report_swap(entry: _Entry, other: _Entry) -> Finding:
    assert other.unit.target
    reason = f"The translation is swapped with the one on line {other.unit.target.line}."
    return entry.create_finding("conflict", reason)


def _create_document(
    messages: Sequence[Message | None], name: str
) -> tuple[Document, list[DocumentSpan | None]]:
    spans: list[DocumentSpan | None] = []
    offset = 0
    for message in messages:
        if message and (text := message.text.strip()):
            spans.append(DocumentSpan(name, message.line, None, offset, offset + len(text), text))
            offset += len(text) + 2
        else:
            spans.append(None)
    return Document(name=name, text="\n\n".join(span.text for span in spans if span)), spans


def _check_entry(entry: _Entry) -> tuple[list[Finding], list[TextPair]]:
    """Return the findings of the exact checks or, if there is none, the texts for the models."""
    source, target = entry.spans
    if not (source and target):
        if not target and (not source or entry.falls_back_to_source):
            return [], []
        side = 0 if source else 1
        state = (
            "is empty here" if (entry.unit.target, entry.unit.source)[side] else "lacks this entry"
        )
        return [entry.create_finding(OMISSION_KINDS[side], f"{entry.names[1 - side]} {state}.")], []
    if entry.unit.is_fuzzy:
        reason = "The entry is marked fuzzy, so gettext shows the source."
        return [entry.create_finding("untranslated", reason)], []
    source_text, target_text = compose_text(source.text), compose_text(target.text)
    if isinstance(entry.unit.source, Scalar):
        difference = describe_difference("value", [source_text], [target_text], entry.names)
        return [entry.create_finding(*difference)] if source_text != target_text else [], []
    if is_date_format(source_text):
        return [], []
    match compare_cldr_names(source_text, target_text, *entry.languages):
        case "same":
            return [], []
        case "different":
            return [entry.create_finding("conflict", "They name different things.")], []
        case "untranslated":
            reason = describe_wrong_language(*entry.languages)
            return [entry.create_finding("untranslated", reason)], []
    try:
        variants = expand_icu_messages(source_text, target_text)
    except ValueError as error:
        return [entry.create_finding("conflict", f"The ICU message is not valid: {error}.")], []
    text_pairs = []
    for selector, variant in variants.items():
        a_text, b_text = map(mask_markup, remove_accelerators(*variant))
        if language := detect_wrong_language(b_text, *entry.languages, is_copy=a_text == b_text):
            reason = describe_wrong_language(language, entry.languages[1])
            return [entry.create_finding("untranslated", reason)], []
        if findings := list(_compare_literals(entry, variant, selector)):
            return findings, []
        if (count := COUNTS_BY_PLURAL_CATEGORY.get(selector, entry.unit.count)) is not None:
            a_text, b_text = map(mask_markup, remove_accelerators(*_insert_count(variant, count)))
        if a_text != b_text:
            # Markup without any text is compared as it is written.
            texts = (a_text, b_text) if a_text and b_text else (source_text, target_text)
            text_pairs.append(_create_text_pair(texts, entry.languages))
    return [], text_pairs


def _compare_literals(entry: _Entry, texts: tuple[str, str], selector: str) -> Iterator[Finding]:
    placeholders = find_unmatched_placeholders(*texts)
    is_count_optional = (
        entry.unit.count is not None or selector in COUNTS_BY_PLURAL_CATEGORY or selector[:1] == "="
    )
    if is_count_optional and sum(map(len, placeholders)) == 1:
        placeholders = [], []
    for noun, values in {
        "placeholder": placeholders,
        "markup": find_unmatched_tags(*texts),
        "link": find_unmatched_links(*texts, entry.languages),
        "code": find_unmatched_backtick_code(*texts),
    }.items():
        if any(values):
            a_spans, b_spans = (
                locate_values(values[side], span.text if span else "")
                for side, span in enumerate(entry.spans)
            )
            kind, reason = describe_difference(noun, *values, entry.names)
            yield entry.create_finding(kind, reason, noun, a_spans=a_spans, b_spans=b_spans)


def _insert_count(texts: tuple[str, str], count: int) -> tuple[str, str]:
    """Replace a placeholder with `count` if the other text spells that number out: "a file"."""
    source, target = texts
    for placeholder in chain(*find_unmatched_placeholders(*texts)):
        source, target = (text.replace(placeholder, str(count)) for text in texts)
    return source, target


def _create_text_pair(texts: tuple[str, str], languages: Sequence[str | None]) -> TextPair:
    """Keep the strings whole, unless one is too long for a single pass of the models."""
    if max(map(estimate_text_length, texts)) > MAX_CHUNK_LENGTH:
        chunks = list(map(split_into_chunks, texts, languages, strict=True))
    else:
        chunks = [
            [SentenceChunk(text, 0, len(text), 1, language, bool(language), is_first=True)]
            for text, language in zip(texts, languages, strict=True)
        ]
    return TextPair(chunks, [[0] * len(side) for side in chunks], is_aligned=True)


def _select_difference(
    comparison: TextComparison, pair: TextPair, names: tuple[str, str]
) -> Difference | None:
    """Return the worst difference of two strings that are meant to be equivalent."""
    finder = DifferenceFinder(comparison, pair.chunks, names)
    differences = finder.find_differences()
    if len(differences) != 1 and all(len(side) == 1 for side in pair.chunks):
        # The omission model relies on unmatched words, of which a short string has too few.
        probabilities = [results[0].entailment_probability for results in comparison.sentences]
        score = 1 - min(probabilities)
        if min(probabilities) < _get_threshold(pair.chunks[0][0].text):
            if max(probabilities) >= FINDING_THRESHOLD:
                return finder.create_omission(probabilities.index(min(probabilities)), 0, score)
            spans = finder.get_spans(0, 0), finder.get_spans(1, 0)
            return Difference("conflict", (0, 0), "Their meanings differ.", score, spans)
    return max(
        differences, key=lambda item: (-FINDING_KINDS.index(item.kind), item.score), default=None
    )


def _get_threshold(source: str) -> float:
    is_phrase = estimate_text_length(source) <= MAX_PHRASE_LENGTH
    return PHRASE_THRESHOLD if is_phrase else SENTENCE_THRESHOLD


def _convert_difference(difference: Difference, entry: _Entry, pair: TextPair) -> Finding:
    a_spans, b_spans = (
        project_spans(spans, chunks[index].text, span.text) if span and index is not None else ()
        for spans, chunks, index, span in zip(
            difference.spans, pair.chunks, difference.indices, entry.spans, strict=True
        )
    )
    return entry.create_finding(
        difference.kind, difference.reason, score=difference.score, a_spans=a_spans, b_spans=b_spans
    )
