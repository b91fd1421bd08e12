"""Automatic grading by bidirectional entailment, which measures adequacy but not fluency."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from xentail.corpus.annotation_sheets import get_annotation_items
from xentail.corpus.grades import (
    MODEL_LABELLED,
    AnnotationItem,
    SheetEntry,
    get_worst_grade,
    normalize_text,
)
from xentail.corpus.sides import get_field_text, get_side_language
from xentail.corpus.untranslated_words import find_untranslated_words
from xentail.datatypes import Pair
from xentail.formats import Row, validate_rows
from xentail.judge import Judge
from xentail.resources.progress import ProgressBar
from xentail.text.languages import detect_language, guess_language, normalize_language
from xentail.text.quantities import has_changed_numbers
from xentail.translation.backends.registry import get_pivot_language

# Thresholds on the lower of the two directions' entailment probabilities.
MIN_GOOD_PROBABILITY = 0.8
MIN_REGULAR_PROBABILITY = 0.5
# Each untranslated word is an error, and the definition of "bad" starts at three errors.
BAD_UNTRANSLATED_WORD_COUNT = 3


@dataclass(frozen=True)
class _Candidate:
    item: AnnotationItem
    source: str | None
    target: str | None
    flags: str
    pivot_languages: tuple[str, ...]

    def create_pairs(self) -> tuple[Pair, Pair]:
        original, translation = self.item.original, self.item.translation
        return (
            Pair(original, translation, self.source, self.target),
            Pair(translation, original, self.target, self.source),
        )

    def run_quality_checks(self) -> str | None:
        """Return a reason to grade the translation as bad without running the model, if any."""
        if has_changed_numbers(self.item.original, self.item.translation, self.source, self.target):
            return "a quantity changed"
        if self.flags:
            return f"the translator's output was flagged: {self.flags}"
        # The model is multilingual, so it would accept an untranslated copy.
        is_unchanged = normalize_text(self.item.original) == normalize_text(self.item.translation)
        if is_unchanged and self.source != self.target and detect_language(self.item.original):
            return "it was not translated"
        return None

    def list_untranslated_words(self) -> list[str]:
        """Return the words left in the source language, which the multilingual judge accepts."""
        original, translation = self.item.original, self.item.translation
        source = self.source or guess_language(original)
        target = self.target or guess_language(translation)
        if not source or not target:
            return []
        sources = [normalize_language(source), *self.pivot_languages]
        return find_untranslated_words(original, translation, sources, normalize_language(target))


def propose(rows: Iterable[Row], judge: Judge) -> list[SheetEntry]:
    """Grade each translation with an entailment model and rule-based checks.

    Args:
        rows: A translated corpus.
        judge: The judge that scores each original against its translation, in both directions.

    Returns:
        One entry for each translation, with `model_grade` and `model_reason` set.

    Raises:
        InputError: If a row is invalid.
    """
    # Back-translation could cancel the translator's errors, so translation is disabled.
    judge = judge.with_options(labels=2, translator="none")
    candidates = [
        _Candidate(
            item,
            get_field_text(row, f"{item.side}_original_lang") or None,
            get_side_language(row, item.side),
            get_field_text(row, f"{item.side}_flags"),
            _list_pivot_languages(row, item.side),
        )
        for row in validate_rows(rows)
        for item in get_annotation_items(row)
    ]
    failure_reasons = [candidate.run_quality_checks() for candidate in candidates]
    pairs = list(
        dict.fromkeys(
            pair
            for candidate, failure_reason in zip(candidates, failure_reasons, strict=True)
            if not failure_reason
            for pair in candidate.create_pairs()
        )
    )
    verdicts = ProgressBar(judge.judge_many(pairs), "grading", len(pairs))
    probabilities = {
        pair: verdict.scores["entailment"] for pair, verdict in zip(pairs, verdicts, strict=True)
    }
    entries = []
    for candidate, failure_reason in zip(candidates, failure_reasons, strict=True):
        if failure_reason:
            grade, reason = "bad", failure_reason
        else:
            forward, backward = (probabilities[pair] for pair in candidate.create_pairs())
            grade = _get_grade_for_probability(min(forward, backward))
            reason = f"follows from the original {forward:.0%}, the original from it {backward:.0%}"
            if words := candidate.list_untranslated_words():
                is_bad = len(words) >= BAD_UNTRANSLATED_WORD_COUNT
                grade = get_worst_grade(grade, "bad" if is_bad else "regular")
                reason += f"; left untranslated: {', '.join(words)}"
        entries.append(
            SheetEntry(
                candidate.item, model_grade=grade, model_reason=f"{MODEL_LABELLED}: {reason}"
            )
        )
    return entries


def _list_pivot_languages(row: Row, side: str) -> tuple[str, ...]:
    """Return the languages that the translation of `side` may have passed through."""
    languages = re.findall(rf"\b{side[0]}-([a-z]+)", get_field_text(row, "round_trip"))
    if pivot := get_pivot_language(get_field_text(row, f"{side}_translator")):
        languages.append(pivot)
    return tuple(languages)


def _get_grade_for_probability(probability: float) -> str:
    if probability >= MIN_GOOD_PROBABILITY:
        return "good"
    return "regular" if probability >= MIN_REGULAR_PROBABILITY else "bad"
