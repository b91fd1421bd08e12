"""Pair scoring: language detection, translation and the call to the engine."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from xentail.datatypes import (
    InputText,
    Pair,
    PreparedPair,
    PreparedText,
    ScoredPair,
    Segment,
    Translation,
    split_pair,
)
from xentail.engines.registry import Engine
from xentail.resources.batching import iterate_batches
from xentail.text.composition import compose_pair, restore_spans
from xentail.text.languages import detect_languages, normalize_language
from xentail.translation import TranslationService, UnsupportedLanguageError

logger = logging.getLogger(__name__)

# Large enough to keep the models busy, and small enough to bound memory.
MAX_BATCH_PAIRS = 256
MAX_BATCH_CHARACTERS = 1_000_000
# A language with less than 1 in this many texts of a batch may be misdetected, so is not reported.
_RARE_LANGUAGE_RATIO = 10

type ProgressCallback = Callable[[int], object]
"""Receives the pair count of each batch before it is scored. It may raise to cancel the work."""


class PairScorer(Protocol):
    """Scores each pair in a single pass, without retrieval."""

    @property
    def max_premise_length(self) -> int | None:
        """See `Engine.max_premise_length`."""

    def score_pairs(self, pairs: Sequence[Pair]) -> list[ScoredPair]:
        """Return a result for each of `pairs`, in order."""


class Preprocessor:
    """Detects each text's language and translates it into English.

    Args:
        translation_service: The service that translates, or None to only detect languages.
    """

    def __init__(self, translation_service: TranslationService | None = None) -> None:
        self._translation_service = translation_service
        self._reported_languages: set[str] = set()

    def prepare_pairs(self, pairs: Sequence[Pair]) -> list[PreparedPair]:
        """Convert pairs to an engine's input. A repeated text is processed once.

        Args:
            pairs: The pairs. Their own languages and translations take precedence.

        Returns:
            A prepared pair for each pair. A text in an unsupported language has no translation,
            and the language is logged once.

        Raises:
            InputError: If a language code is invalid.
            TranslationError: If the translator fails.
        """
        split_pairs = list(map(split_pair, pairs))
        unique_texts = list(dict.fromkeys(text for pair in split_pairs for text in pair))
        prepared_texts = self.translate_texts(_prepare_texts(unique_texts))
        prepared = dict(zip(unique_texts, prepared_texts, strict=True))
        return [
            PreparedPair(prepared[premise], prepared[hypothesis])
            for premise, hypothesis in split_pairs
        ]

    def translate_texts(self, texts: list[PreparedText]) -> list[PreparedText]:
        """Return `texts` with a translation for each that needs one and has a translator."""
        if not (service := self._translation_service):
            return texts
        indices_by_language = defaultdict(list)
        for index, prepared_text in enumerate(texts):
            if prepared_text.language and prepared_text.english is None:
                indices_by_language[prepared_text.language].append(index)
        translated_texts = list(texts)
        unsupported_languages = set()
        for language, indices in indices_by_language.items():
            try:
                translations = service.translate([texts[index].text for index in indices], language)
            except UnsupportedLanguageError:
                if _RARE_LANGUAGE_RATIO * len(indices) >= len(texts):
                    unsupported_languages.add(language)
                continue
            for index, translation in zip(indices, translations, strict=True):
                translated_texts[index] = replace(texts[index], translation=translation)
        if new_languages := unsupported_languages - self._reported_languages:
            self._reported_languages.update(new_languages)
            if setup_hint := service.get_setup_hint(sorted(new_languages)):
                logger.warning(setup_hint)
        return translated_texts


@dataclass(frozen=True)
class ScoringPipeline:
    """The `PairScorer` that runs a preprocessor and then an engine."""

    preprocessor: Preprocessor
    engine: Engine
    progress_callback: ProgressCallback | None = None

    @property
    def max_premise_length(self) -> int | None:
        """See `Engine.max_premise_length`."""
        return self.engine.max_premise_length

    def score_pairs(self, pairs: Sequence[Pair]) -> list[ScoredPair]:
        """Score any number of pairs in bounded batches. A repeated pair is scored once.

        Args:
            pairs: The pairs.

        Returns:
            A result for each pair, in order.
        """
        results: dict[Pair, ScoredPair] = {}
        for batch in batch_pairs(dict.fromkeys(pairs)):
            results.update(zip(batch, self.score_batch(batch), strict=True))
        return [results[pair] for pair in pairs]

    def score_batch(self, pairs: Sequence[Pair]) -> list[ScoredPair]:
        """Score `pairs` in one call to the engine, and return a result for each, in order.

        The engine receives the texts in NFC. The spans of a result index the original hypothesis.
        """
        prepared_pairs = self.preprocessor.prepare_pairs(pairs)
        if self.progress_callback:
            self.progress_callback(len(prepared_pairs))
        composed_pairs = list(map(compose_pair, prepared_pairs))
        predictions = self.engine.score_pairs(composed_pairs) if composed_pairs else []
        results = []
        for pair, prediction in zip(prepared_pairs, predictions, strict=True):
            spans = restore_spans(prediction.spans, pair.hypothesis.text)
            results.append(ScoredPair(pair, replace(prediction, spans=spans)))
        return results


def batch_pairs(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """Group `pairs` lazily, within `MAX_BATCH_PAIRS` and `MAX_BATCH_CHARACTERS`."""
    return iterate_batches(
        pairs,
        max_count=MAX_BATCH_PAIRS,
        max_size=MAX_BATCH_CHARACTERS,
        get_size=lambda pair: len(pair.text) + len(pair.hypothesis),
    )


def _prepare_texts(texts: Sequence[InputText]) -> list[PreparedText]:
    detected = iter(detect_languages([text for text, language, _ in texts if not language]))
    return [
        _prepare_text(text, normalize_language(language) if language else next(detected), english)
        for text, language, english in texts
    ]


def _prepare_text(text: str, language: str | None, translation: str | None) -> PreparedText:
    if not translation:
        return PreparedText(text, language)
    segment = Segment(0, len(text), translation)
    return PreparedText(text, language, Translation(translation, "given", (segment,)))
