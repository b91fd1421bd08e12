"""Caches model outputs by content hash and judge signature. It stores numbers only, never text."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from xentail.datatypes import Pair, Prediction, PreparedPair, PreparedText, ScoredPair
from xentail.judge import Judge
from xentail.text.spans import create_span
from xentail.translation.cache import DiskCache

# Increment when the values, or the code that computes them, change within a release.
RESULT_VERSION = 3


class ResultCache:
    """JSON values on disk, valid for one judge signature.

    Args:
        judge: The judge that computes the values.
        directory: The cache directory, or None to store nothing.
    """

    def __init__(self, judge: Judge, directory: Path | None) -> None:
        self._judge = judge
        self._disk = directory and DiskCache(directory / "diff-results.sqlite", "result cache")

    def get_values(self, keys: Sequence[object]) -> list[Any]:
        """Return the value of each of `keys`, or None. A key is hashed by its `ascii` form."""
        if not self._disk:
            return [None] * len(keys)
        digests = list(map(self._compute_digest, keys))
        entries = self._disk.get_entries(digests)
        return [json.loads(entries.get(digest, "null")) for digest in digests]

    def put_values(self, values: Mapping[Any, object]) -> None:
        """Store `values`, which must not contain document text."""
        if self._disk:
            self._disk.put_entries(
                {self._compute_digest(key): json.dumps(value) for key, value in values.items()}
            )

    @cached_property
    def _signature(self) -> dict[str, str]:
        return self._judge.get_signature()

    def _compute_digest(self, key: object) -> bytes:
        return hashlib.sha256(ascii((RESULT_VERSION, self._signature, key)).encode()).digest()[:16]


class CachingScorer:
    """A `PairScorer` that scores a pair once, and not at all if `cache` has it.

    Its results have only scores and spans.
    """

    def __init__(self, judge: Judge, cache: ResultCache) -> None:
        self._pipeline, self._cache = judge.pipeline, cache
        self._results: dict[Pair, ScoredPair] = {}

    @property
    def max_premise_length(self) -> int | None:
        """See `Engine.max_premise_length`."""
        return self._pipeline.max_premise_length

    def score_pairs(self, pairs: Sequence[Pair]) -> list[ScoredPair]:
        """Return a result for each of `pairs`, in order."""
        new_pairs = [pair for pair in dict.fromkeys(pairs) if pair not in self._results]
        if new_pairs:
            values = dict(zip(new_pairs, self._cache.get_values(new_pairs), strict=True))
            missing_pairs = [pair for pair in new_pairs if values[pair] is None]
            results = self._pipeline.score_pairs(missing_pairs)
            new_values = dict(zip(missing_pairs, map(_serialize_result, results), strict=True))
            self._cache.put_values(new_values)
            for pair, value in (values | new_values).items():
                self._results[pair] = _restore_result(pair, *value)
        return [self._results[pair] for pair in pairs]


def _serialize_result(result: ScoredPair) -> list[Any]:
    scores = {label: float(score) for label, score in result.prediction.scores.items()}
    return [scores, [(span.start, span.end, float(span.score)) for span in result.prediction.spans]]


def _restore_result(pair: Pair, scores: dict[str, float], spans: list[Any]) -> ScoredPair:
    prepared_pair = PreparedPair(
        PreparedText(pair.text, pair.text_lang), PreparedText(pair.hypothesis, pair.hypothesis_lang)
    )
    restored_spans = tuple(create_span(pair.hypothesis, *span) for span in spans)
    return ScoredPair(prepared_pair, Prediction(scores, spans=restored_spans))
