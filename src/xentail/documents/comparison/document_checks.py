"""The exact checks of aligned documents: links, code, placeholders and language."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from xentail.documents.comparison.code_blocks import find_first_difference, normalize_code
from xentail.documents.comparison.differences import OMISSION_KINDS
from xentail.documents.comparison.example_names import remove_renamed_examples
from xentail.documents.comparison.findings import (
    Finding,
    create_finding,
    describe_difference,
    locate_values,
)
from xentail.documents.comparison.inline_code import (
    CodeSpan,
    collect_tokens,
    list_code_spans,
    mask_spans,
)
from xentail.documents.comparison.links import (
    URL_PATTERN,
    extract_link_targets,
    normalize_link_target,
)
from xentail.documents.comparison.text_comparison import SentenceResult
from xentail.documents.comparison.untranslated import (
    collect_preserved_names,
    describe_wrong_language,
    detect_wrong_language,
    list_cased_words,
    remove_preserved_quotations,
)
from xentail.documents.inputs import DocumentSpan
from xentail.formats.documents import KINDS_BY_EXTENSION, Document
from xentail.text.composition import compose_text
from xentail.text.placeholders import identify_placeholders

type _Literals = dict[str, frozenset[object]]
"""Each value as it is written, with the keys that the other version must have."""


@dataclass(frozen=True)
class DocumentSide:
    """One version, with the block and the result of each of its sentences.

    `column_indices` is the result of `get_column_indices` for `document`.
    """

    document: Document
    sentences: Sequence[DocumentSpan]
    block_ids: Sequence[int]
    results: Sequence[SentenceResult]
    column_indices: Mapping[int, int]

    @cached_property
    def code_blocks(self) -> list[DocumentSpan]:
        """The code blocks that have more than comments. They are not in the document's text."""
        return [
            DocumentSpan(self.document.name, item.line, None, item.offset, item.offset, item.text)
            for item in self.document.skipped
            if item.reason == "code_block" and normalize_code(item.text)
        ]

    def get_sentence_index(self, span: DocumentSpan) -> int:
        """Return the index of the sentence `span`, or of the last one before the code block."""
        index = bisect_left(self.sentences, span.start, key=lambda sentence: sentence.start)
        return index - (span.start == span.end)

    def list_code_spans(self, sentence: DocumentSpan) -> list[CodeSpan]:
        """Return the inline code of `sentence`. A row header's belongs to the row's first cell."""
        block = self.document.get_block(sentence.start)
        start = block.value_start if self.column_indices.get(block.start) else block.start
        return list_code_spans(self.document, max(start, sentence.start), sentence.end)

    def get_prose(self, sentence: DocumentSpan) -> str:
        """Return the text of `sentence`, with spaces in place of its inline code."""
        spans = self.document.get_spans(sentence.start, sentence.end)
        code_spans = [span for span in spans if span.kind == "code"]
        return mask_spans(sentence.text, sentence.start, code_spans)

    def get_unlinked_text(self, sentence: DocumentSpan) -> str:
        """Return the text of `sentence` without its relative links, which may repeat a heading."""
        spans = [
            span
            for span in self.document.get_spans(sentence.start, sentence.end)
            if span.target and not URL_PATTERN.match(span.target)
        ]
        return mask_spans(sentence.text, sentence.start, spans)

    def get_translatable_text(self, sentence: DocumentSpan) -> str:
        """Return the prose of `sentence`, without the parts that may stay in another language.

        Those are the titles of external pages, a cell's headers, which are checked in their own
        row, and a single lowercase word, which is a keyword or the name of a program.
        """
        start = max(self.document.get_block(sentence.start).value_start, sentence.start)
        spans = [
            span
            for span in self.document.get_spans(start, sentence.end)
            if span.kind == "code" or URL_PATTERN.match(span.target or "")
        ]
        text = mask_spans(sentence.text[start - sentence.start :], start, spans).strip()
        words = [word for word in text.split() if any(map(str.isalpha, word))]
        return "" if len(words) == 1 and words[0].isascii() and words[0].islower() else text


def has_same_markup(a: Document, b: Document, kind: str) -> bool:
    """Return whether a missing "link" or "code_block" is a difference, not a limit of a format."""
    formats = {KINDS_BY_EXTENSION.get(PurePath(item.name).suffix.lower()) for item in (a, b)}
    return len(formats) == 1 or all(
        any(span.kind == kind for span in document.spans)
        or any(item.reason == kind for item in document.skipped)
        for document in (a, b)
    )


class ExactChecker:
    """Runs the checks that need no model.

    Args:
        sides: Versions A and B.
        paths: Their paths in finding ids.
        languages: Their languages, if known.
    """

    def __init__(
        self, sides: Sequence[DocumentSide], paths: tuple[str, str], languages: Sequence[str | None]
    ) -> None:
        self._sides, self._paths, self._languages = sides, paths, languages
        self._names = sides[0].document.name, sides[1].document.name

    def find_untranslated_sentences(self) -> Iterator[Finding]:
        """Yield a finding for each sentence of B that is not in B's language."""
        a, b = self._sides
        candidates, translated_sentences = [], []
        for sentence, result in zip(b.sentences, b.results, strict=True):
            original = a.sentences[result.matched_indices[0]]
            original_text = compose_text(original.text)
            is_copy = compose_text(sentence.text).split() == original_text.split()
            text = remove_preserved_quotations(b.get_translatable_text(sentence), original_text)
            if language := detect_wrong_language(text, *self._languages, is_copy=is_copy):
                pair = original if result.is_aligned else None, sentence
                candidates.append((pair, text, language))
            elif not is_copy:
                translated_sentences.append(sentence)
        # A phrase that a translated sentence has too is a name, even as a heading.
        names = collect_preserved_names(map(b.get_unlinked_text, translated_sentences))
        for pair, text, language in candidates:
            if list_cased_words(text) not in names:
                reason = describe_wrong_language(language, self._languages[1])
                yield create_finding("untranslated", pair, reason, self._paths)

    def find_literal_differences(self, findings: Sequence[Finding]) -> list[Finding]:
        """Compare links, placeholders and inline code, given the `findings` of the models."""
        nouns = ["placeholder", "code"]
        if has_same_markup(self._sides[0].document, self._sides[1].document, "link"):
            nouns.append("link")
        reported = [{finding.a for finding in findings}, {finding.b for finding in findings}]
        literal_findings = []
        for noun in nouns:
            unmatched = [dict(self._find_unmatched_literals(noun, side)) for side in (0, 1)]
            for side, other in (0, 1), (1, 0):
                for index in list(unmatched[side]):
                    sentence = self._sides[side].sentences[index]
                    matches = self._sides[side].results[index].matched_indices
                    match = next((item for item in matches if item in unmatched[other]), matches[0])
                    values = [unmatched[side].pop(index), unmatched[other].pop(match, [])]
                    if noun == "code":
                        values = list(remove_renamed_examples(*values))
                    if not any(values):
                        continue
                    # A value in a missing clause, or changed code, is part of an existing finding.
                    if sentence in reported[side] and (noun == "code" or not values[1]):
                        continue
                    pair = [sentence, self._sides[other].sentences[match]]
                    step = -1 if side else 1
                    literal_findings.append(
                        self._create_finding(noun, pair[::step], values[::step])
                    )
        return literal_findings

    def find_code_block_differences(self, findings: Sequence[Finding]) -> list[Finding]:
        """Report changed and missing code blocks, except those of the missing sections."""
        a, b = self._sides
        a_blocks, b_blocks = _subtract_code_blocks(a, b), _subtract_code_blocks(b, a)
        # Blocks are paired through the sentences that introduce them.
        candidates = defaultdict(list)
        for block in reversed(b_blocks):
            candidates[b.get_sentence_index(block)].append(block)
        code_findings = []
        unpaired: list[list[DocumentSpan]] = [[], []]
        for block in a_blocks:
            index = a.get_sentence_index(block)
            matches = a.results[index].matched_indices if index >= 0 else [-1]
            if (index < 0 or a.results[index].is_aligned) and (
                queue := next(filter(None, (candidates[match] for match in matches)), None)
            ):
                other = queue.pop()
                if lines := find_first_difference(block.text, other.text):
                    values = [[line] for line in lines]
                    code_findings.append(self._create_finding("code block", [block, other], values))
            else:
                unpaired[0].append(block)
        unpaired[1] = [block for queue in candidates.values() for block in queue]
        in_sections = {part.a or part.b for finding in findings for part in finding.parts}
        for side, document in enumerate(self._sides):
            reason = f"{self._names[1 - side]} lacks this code block."
            for block in unpaired[side]:
                if (
                    document.sentences[max(document.get_sentence_index(block), 0)]
                    not in in_sections
                ):
                    pair = (None, block) if side else (block, None)
                    code_findings.append(
                        create_finding(OMISSION_KINDS[side], pair, reason, self._paths)
                    )
        return code_findings

    def sort_findings(self, findings: Sequence[Finding]) -> list[Finding]:
        """Sort by position in A. A finding that is only in B follows B's last aligned sentence."""
        a, b = self._sides
        a_indices = {-1: -1}
        for j, result in enumerate(b.results):
            a_indices[j] = result.matched_indices[0] if result.is_aligned else a_indices[j - 1]

        def get_position(finding: Finding) -> tuple[int, int]:
            j = b.get_sentence_index(finding.b) if finding.b else -1
            return a.get_sentence_index(finding.a) if finding.a else a_indices[j], j

        return sorted(findings, key=get_position)

    def _find_unmatched_literals(self, noun: str, side: int) -> Iterator[tuple[int, list[str]]]:
        """Yield each aligned sentence's values that the blocks of its matches lack."""
        current, other = self._sides[side], self._sides[1 - side]
        keys_by_block: dict[int, set[object]] = defaultdict(set)
        for sentence, block_id in zip(other.sentences, other.block_ids, strict=True):
            if noun == "code":  # It may be plain text in the other version.
                spans = other.list_code_spans(sentence)
                keys_by_block[block_id].update(collect_tokens(sentence.text, spans))
            else:
                keys_by_block[block_id].update(*self._list_literals(noun, other, sentence).values())
        for index, (sentence, result) in enumerate(
            zip(current.sentences, current.results, strict=True)
        ):
            if not result.is_aligned:
                continue
            blocks = [keys_by_block[other.block_ids[match]] for match in result.matched_indices]
            if values := [
                value
                for value, keys in self._list_literals(noun, current, sentence).items()
                if not all(any(key in block for block in blocks) for key in keys)
            ]:
                yield index, values

    def _list_literals(self, noun: str, side: DocumentSide, sentence: DocumentSpan) -> _Literals:
        if noun == "code":
            return {span.text: span.tokens for span in side.list_code_spans(sentence)}
        prose = side.get_prose(sentence)
        if noun == "placeholder":
            # In prose, "%1" is more often a percentage or a shell job than Qt's placeholder.
            texts = identify_placeholders(prose).values()
            return {text: frozenset([text]) for text in texts if not text[1:].isdigit()}
        links = side.document.get_spans(sentence.start, sentence.end)
        targets = [*(link.target for link in links if link.target), *extract_link_targets(prose)]
        return {
            target: frozenset(filter(None, [normalize_link_target(target, self._languages)]))
            for target in targets
        }

    def _create_finding(
        self, noun: str, pair: Sequence[DocumentSpan], values: Sequence[list[str]]
    ) -> Finding:
        kind, reason = describe_difference(noun, values[0], values[1], self._names)
        return create_finding(
            kind,
            (pair[0], pair[1]),
            reason,
            self._paths,
            a_spans=locate_values(values[0], pair[0].text),
            b_spans=locate_values(values[1], pair[1].text),
            id_fields=(noun, *values[0], *values[1]),
        )


def _subtract_code_blocks(side: DocumentSide, other: DocumentSide) -> list[DocumentSpan]:
    """Return the code blocks of `side` for which `other` has no equal one."""
    counts = Counter(normalize_code(block.text) for block in other.code_blocks)
    blocks = []
    for block in side.code_blocks:
        counts[code := normalize_code(block.text)] -= 1
        if counts[code] < 0:
            blocks.append(block)
    return blocks
