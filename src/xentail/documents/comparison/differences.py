"""Turns the numbers of a `TextComparison` into conflicts and omissions with reasons."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xentail.datatypes import Pair, Span
from xentail.documents.comparison.example_names import remove_renamed_examples
from xentail.documents.comparison.findings import locate_values
from xentail.documents.comparison.inline_code import CodeSpan, collect_tokens, find_unmatched_code
from xentail.documents.comparison.scoring import FINDING_THRESHOLD, create_sentence_pair
from xentail.documents.comparison.text_comparison import Correspondence, TextComparison
from xentail.text.quantities.mismatch import find_differing_quantities, find_unmatched_quantities
from xentail.text.spans import create_span
from xentail.verification import SentenceChunk

OMISSION_KINDS = ("only_in_a", "only_in_b")


class Difference(NamedTuple):
    """A conflict or an omission.

    Attributes:
        kind: As for `Finding`.
        indices: The sentence of A and of B. None stands for a missing counterpart.
        reason: An explanation in one sentence.
        score: The probability that the difference is real.
        spans: The words that differ in each of the two sentences.
    """

    kind: str
    indices: Sequence[int | None]
    reason: str
    score: float
    spans: Sequence[tuple[Span, ...]]


class DifferenceFinder:
    """Explains one comparison.

    Args:
        comparison: The result of the models.
        chunks: The sentences of A and of B.
        names: The names of A and B in reasons.
        inline_code: The inline code of each of `chunks`, if it must be equal.
    """

    def __init__(
        self,
        comparison: TextComparison,
        chunks: Sequence[Sequence[SentenceChunk]],
        names: tuple[str, str],
        inline_code: Sequence[Sequence[Sequence[CodeSpan]]] = (),
    ) -> None:
        self._comparison, self._chunks, self._names = comparison, chunks, names
        self._inline_code = inline_code

    def find_differences(self) -> list[Difference]:
        """Return the conflicts, and then the omissions of the sentences that are in no conflict."""
        conflicts = list(filter(None, map(self._create_conflict, self._comparison.correspondences)))
        return [
            *conflicts,
            *self._find_omissions(0, conflicts),
            *self._find_omissions(1, conflicts),
        ]

    def get_spans(self, side: int, index: int) -> tuple[Span, ...]:
        """Return the unsupported words of a sentence. `side` is 0 for A and 1 for B."""
        text, result = self._chunks[side][index].text, self._comparison.sentences[side][index]
        return tuple(create_span(text, *span) for span in result.spans)

    def create_omission(self, side: int, index: int, score: float) -> Difference:
        """Return the difference for a sentence whose content the other version lacks."""
        result = self._comparison.sentences[side][index]
        indices: list[int | None] = [None, None]
        spans: list[tuple[Span, ...]] = [(), ()]
        indices[side], content = index, "this"
        if result.is_aligned:
            indices[1 - side] = result.matched_indices[0]
            quantities = find_unmatched_quantities(self._create_pair(side, index))
            spans[side] = locate_values(
                (quantity.text for quantity in quantities), self._chunks[side][index].text
            ) or self.get_spans(side, index)
            content = ", ".join(f'"{span.text}"' for span in spans[side]) or "all of this"
        reason = f"{self._names[1 - side]} does not say {content}."
        return Difference(OMISSION_KINDS[side], indices, reason, score, spans)

    def _create_conflict(self, correspondence: Correspondence) -> Difference | None:
        i, j, probability, has_different_quantities = correspondence
        values: Sequence[list[str]] = [[]]
        if has_different_quantities:
            subject = "The quantities differ"
            values = find_differing_quantities(self._create_pair(0, i), self._create_pair(1, j))
        elif self._inline_code and self._inline_code[0][i] and self._inline_code[1][j]:
            subject = "The code differs"
            values = remove_renamed_examples(
                self._find_unmatched_code(0, i), self._find_unmatched_code(1, j)
            )
        if all(values):
            reason = f"{subject}: {' against '.join(map(', '.join, values))}."
            spans = map(
                locate_values,
                values,
                (self._chunks[0][i].text, self._chunks[1][j].text),
                strict=True,
            )
            return Difference("conflict", (i, j), reason, 1.0, list(spans))
        if probability <= FINDING_THRESHOLD:
            return None
        model_spans = self.get_spans(0, i), self.get_spans(1, j)
        return Difference(
            "conflict", (i, j), "They contradict each other.", probability, model_spans
        )

    def _find_unmatched_code(self, side: int, index: int) -> list[str]:
        matches = self._comparison.sentences[side][index].matched_indices
        other_spans = [span for match in matches for span in self._inline_code[1 - side][match]]
        other_tokens = collect_tokens(self._create_pair(side, index).text, other_spans)
        return find_unmatched_code(self._inline_code[side][index], other_tokens)

    def _find_omissions(self, side: int, conflicts: Sequence[Difference]) -> Iterator[Difference]:
        conflict_indices = {conflict.indices[side] for conflict in conflicts}
        for index, result in enumerate(self._comparison.sentences[side]):
            if index not in conflict_indices and result.has_omission:
                yield self.create_omission(side, index, result.omission_probability)

    def _create_pair(self, side: int, index: int) -> Pair:
        indices = self._comparison.sentences[side][index].matched_indices
        return create_sentence_pair(self._chunks[side][index], self._chunks[1 - side], indices)
