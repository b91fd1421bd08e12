"""The translation service: segmentation, caching and quality checks around a backend."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from xentail.datatypes import Segment, Translation
from xentail.errors import TranslationError
from xentail.resources.hardware import RuntimeConfig
from xentail.text.languages import detect_foreign_language, get_language_name, normalize_language
from xentail.translation.backends.registry import create_backends
from xentail.translation.cache import DiskCache, FlaggedTranslation, MemoryCache, compute_cache_key
from xentail.translation.protocol import Backend, CutOff, Translator, UnsupportedLanguageError
from xentail.translation.segmentation import join_segments, normalize_line, split_segments
from xentail.translation.targets import (
    DEFAULT_VARIANTS,
    get_regional_variant,
    normalize_target_language,
)

logger = logging.getLogger(__name__)


class TranslationService:
    """Translates texts sentence by sentence, with caching and quality flags. Thread-safe.

    Args:
        translator: A translator's name, or an object that implements `Translator`.
        cache: Whether translations are cached on disk as well as in memory. If None, only those
            of a remote translator are. If False, no text is written to disk.
        runtime_config: The device and thread count for neural translators.
    """

    def __init__(
        self,
        translator: str | Translator = "auto",
        *,
        cache: bool | None = None,
        runtime_config: RuntimeConfig | None = None,
    ) -> None:
        self._backends = create_backends(translator, runtime_config or RuntimeConfig())
        self._memory_cache = MemoryCache()
        if cache is None:
            cache = any(backend.is_remote for backend in self._backends)
        self._disk_cache = DiskCache() if cache else None
        self._rejected_pairs: set[tuple[str, str]] = set()
        self._reported_variants: set[tuple[str, str]] = set()

    def get_signature(self) -> str:
        """Return a string that changes whenever any translation could."""
        return (
            "+".join(filter(None, (backend.get_signature() for backend in self._backends)))
            or "none"
        )

    def supports(self, source: str, target: str = "en") -> bool:
        """Return whether a backend supports the pair. A remote one does until it rejects it."""
        return (
            self._select_backend(normalize_language(source), normalize_language(target)) is not None
        )

    def get_setup_hint(self, languages: Sequence[str], target: str = "en") -> str | None:
        """Return install instructions for `languages`, or None if translation is disabled."""
        if not self._backends:
            return None
        names = ", ".join(map(get_language_name, languages))
        message = f"No translator is ready for {names} into {get_language_name(target)}."
        hints = [
            backend.get_install_hint(source, target)
            for backend in self._backends
            for source in languages
        ]
        return " ".join([message, *filter(None, dict.fromkeys(hints))])

    def translate(self, texts: Sequence[str], source: str, target: str = "en") -> list[Translation]:
        """Translate `texts`. A sentence in another language is translated from that language.

        Args:
            texts: The texts to translate.
            source: The code or name of their language.
            target: The code or name of the output language, or a regional tag such as "pt-PT".

        Returns:
            One `Translation` for each text, in order.

        Raises:
            InputError: If a language is unknown, or `target` has a non-default script.
            UnsupportedLanguageError: If no backend supports the language pair.
            TranslationError: If the backend fails.
        """
        variant = get_regional_variant(target)
        source, target = normalize_language(source), normalize_target_language(target)
        if source == target:
            return [Translation(text, "none", (Segment(0, len(text), text),)) for text in texts]
        backend = self._select_backend(source, target)
        if not backend:
            raise UnsupportedLanguageError(
                self.get_setup_hint([source], target)
                or "translation is disabled: translator is 'none'"
            )
        variant = self._select_variant(backend, variant)
        segments_by_text = {text: split_segments(text, source) for text in dict.fromkeys(texts)}
        sentence_languages = {
            text: _detect_sentence_languages(list(sentences.values()), source)
            for text, sentences in segments_by_text.items()
        }
        batches: dict[str, dict[str, None]] = defaultdict(dict)
        for languages in sentence_languages.values():
            for sentence, language in languages.items():
                batches[language][sentence] = None
        results: dict[str, dict[str, FlaggedTranslation]] = {}
        for language, batch in batches.items():
            if language != target and self._select_backend(language, target) is backend:
                try:
                    results[language] = self._translate_sentences(
                        backend, list(batch), language, target, variant
                    )
                    continue
                except UnsupportedLanguageError:
                    self._rejected_pairs.add((language, target))
                    if language == source:
                        raise
            flags = () if language == target else ("untranslated",)
            results[language] = {sentence: (sentence, flags) for sentence in batch}
        translations = {}
        for text, sentences in segments_by_text.items():
            segments = [
                Segment(*span, *results[sentence_languages[text][sentence]][sentence])
                for span, sentence in sentences.items()
            ]
            joined_text = join_segments(text, segments, target)
            translations[text] = Translation(joined_text, backend.name, tuple(segments))
        return [translations[text] for text in texts]

    def _select_backend(self, source: str, target: str) -> Backend | None:
        if (source, target) in self._rejected_pairs:
            return None
        return next(
            (backend for backend in self._backends if backend.supports(source, target)), None
        )

    def _select_variant(self, backend: Backend, variant: str | None) -> str | None:
        """Return `variant` if `backend` can write it. Otherwise return None, and warn if needed."""
        if variant is None or variant in backend.target_variants:
            return variant
        is_reported = (backend.name, variant) in self._reported_variants
        if variant not in DEFAULT_VARIANTS and not is_reported:
            self._reported_variants.add((backend.name, variant))
            logger.warning("%s has no option for %s, and writes its default", backend.name, variant)
        return None

    def _translate_sentences(
        self, backend: Backend, sentences: list[str], source: str, target: str, variant: str | None
    ) -> dict[str, FlaggedTranslation]:
        # Imported lazily: the quantity parser is slow to import, and not every engine translates.
        from xentail.translation.quality_checks import compute_quality_flags, has_words

        model_id = backend.get_model_id(source, target)
        disk_cache = self._disk_cache if model_id else None
        keys = {
            sentence: compute_cache_key(model_id or "", source, variant or target, sentence)
            for sentence in sentences
            if any(map(str.isalpha, sentence))
        }
        results = self._memory_cache.get_entries(keys.values())

        def select_complete(translations: dict[str, str]) -> dict[bytes, str]:
            """Omit empty and unfinished translations, so that the next call retries them."""
            return {
                keys[sentence]: text
                for sentence, text in translations.items()
                if has_words(text) and not isinstance(text, CutOff)
            }

        def record_translations(translations: dict[str, str]) -> None:
            flagged_translations = {
                keys[sentence]: (str(text), compute_quality_flags(sentence, text, source, target))
                for sentence, text in translations.items()
            }
            self._memory_cache.put_entries(
                {key: flagged_translations[key] for key in select_complete(translations)}
            )
            results.update(flagged_translations)

        def list_pending_sentences() -> list[str]:
            return [sentence for sentence, key in keys.items() if key not in results]

        def translate_and_cache(batch: Sequence[str]) -> None:
            translations = _translate_batch(backend, batch, source, variant or target)
            if disk_cache:
                disk_cache.put_entries(select_complete(translations))
            record_translations(translations)

        if disk_cache and (pending_sentences := list_pending_sentences()):
            entries = disk_cache.get_entries(keys[sentence] for sentence in pending_sentences)
            cached_translations = {
                sentence: _clean_output(backend, sentence, entries[keys[sentence]])
                for sentence in pending_sentences
                if keys[sentence] in entries
            }
            # A cache written by 0.4.0 can contain empty replies. They count as misses.
            record_translations(
                {key: text for key, text in cached_translations.items() if has_words(text)}
            )
        _run_batches(
            translate_and_cache,
            list(backend.create_batches(list_pending_sentences())),
            backend.max_concurrent_batches,
        )
        return {
            sentence: results[keys[sentence]] if sentence in keys else (sentence, ())
            for sentence in sentences
        }


def _detect_sentence_languages(sentences: list[str], source: str) -> dict[str, str]:
    """Map each sentence of one text to `source`, unless it is clearly in another language."""
    if len(sentences) == 1:
        return {sentences[0]: source}
    return {sentence: detect_foreign_language(sentence, source) or source for sentence in sentences}


def _translate_batch(
    backend: Backend, batch: Sequence[str], source: str, target: str
) -> dict[str, str]:
    outputs = backend.translate(batch, source, target)
    texts = [] if outputs is None or isinstance(outputs, str) else list(outputs)
    if len(texts) != len(batch) or not all(isinstance(text, str) for text in texts):
        raise TranslationError(
            f"{backend.name} did not return a list of {len(batch)} strings, one for each sentence"
        )
    return {
        sentence: _clean_output(backend, sentence, text)
        for sentence, text in zip(batch, texts, strict=True)
    }


def _clean_output(backend: Backend, sentence: str, output: str) -> str:
    """Return the translation in `output` as one normalized line, preserving the `CutOff` type."""
    text = normalize_line(backend.extract_translation(sentence, output))
    return CutOff(text) if isinstance(output, CutOff) else text


def _run_batches(
    process_batch: Callable[[Sequence[str]], None], batches: list[Sequence[str]], max_workers: int
) -> None:
    # The first batch runs alone, so that an invalid API key is sent only once.
    sequential_count = len(batches) if max_workers == 1 else 1
    for batch in batches[:sequential_count]:
        process_batch(batch)
    if batches[sequential_count:]:
        pool = ThreadPoolExecutor(max_workers)
        try:
            futures = [pool.submit(process_batch, batch) for batch in batches[sequential_count:]]
            for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
