"""Correction of misdetected languages in a file, for engines that require a translation."""

import logging
from collections import Counter, defaultdict
from dataclasses import replace

from xentail.formats import Row
from xentail.judge import Judge
from xentail.text.languages import detect_language, get_language_name

logger = logging.getLogger(__name__)

type CorrectedRow = tuple[Row, tuple[str, ...]]
"""A row, and a warning for each language that was changed in it."""


class LanguageCorrector:
    """Assigns a text the majority language of the rows so far in its column.

    Only a text whose detected language has no translator is changed, so that no other verdict
    depends on the surrounding rows.
    """

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._language_counts: dict[str, Counter[str]] = defaultdict(Counter)

    def correct_languages(self, rows: list[Row]) -> list[CorrectedRow]:
        """Return the file's next `rows` with corrected languages, each with its warnings."""
        results: list[CorrectedRow] = [(row, ()) for row in rows]
        if self._judge.engine.spec.translation != "required":
            return results
        for side in "text", "hypothesis":
            languages = [self._detect_side_language(row, side) for row in rows]
            self._language_counts[side].update(filter(None, languages))
            if not (majority_language := self._get_majority_language(side)):
                continue
            for index, language in enumerate(languages):
                row, warnings = results[index]
                if (
                    not language
                    or self._is_supported(language)
                    or _is_detection_stable(getattr(row.pair, side), language)
                ):
                    continue
                warning = (
                    f"The {side} looks like {get_language_name(language)}, which has no "
                    f"translator, and was read as {get_language_name(majority_language)} like "
                    "most of the file."
                )
                logger.warning("%s: %s", row.location, warning)
                changes = {f"{side}_lang": majority_language}
                pair = replace(row.pair, **changes)  # type: ignore[type-var]
                results[index] = replace(row, pair=pair), (*warnings, warning)
        return results

    def _detect_side_language(self, row: Row, side: str) -> str | None:
        """Return None if the language or the translation is specified."""
        if not row.pair or getattr(self._judge.config, f"{side}_lang"):
            return None
        if getattr(row.pair, f"{side}_lang") or getattr(row.pair, f"{side}_translation"):
            return None
        return detect_language(getattr(row.pair, side))

    def _get_majority_language(self, side: str) -> str | None:
        counts = self._language_counts[side]
        languages = (language for language, count in counts.items() if 2 * count > counts.total())
        return next(filter(self._is_supported, languages), None)

    def _is_supported(self, language: str) -> bool:
        return language == "en" or self._judge.translation_service.supports(language)


def _is_detection_stable(text: str, language: str) -> bool:
    """A name or a cognate can mislead detection on a short text, but rarely on both its halves."""
    words = text.split()
    halves = words[: len(words) // 2], words[len(words) // 2 :]
    return all(detect_language(" ".join(half)) == language for half in halves if half)
