"""Deterministic stand-ins for the neural models, for tests that are not about model quality.

All of them are based on word overlap, so they only work when both texts share a language.
"""

import re
import zlib
from collections.abc import Mapping

import numpy as np

from xentail import Judge
from xentail.config import JudgeConfig
from xentail.datatypes import Prediction
from xentail.engines import Engine, EngineSpec
from xentail.labels import THREE_WAY_LABELS, Route
from xentail.runtime import ModelOutput, SentenceEmbedding
from xentail.text.tokenization import tokenize_words
from xentail.verification import SourceIndexer
from xentail.verification.sentence_types import SentenceType

ENTAILMENT = (0.96, 0.03, 0.01)
NEUTRAL = (0.02, 0.95, 0.03)
CONTRADICTION = (0.01, 0.03, 0.96)

NEGATIONS = frozenset({"not", "no", "never", "nicht", "pas"})
STOP_WORDS = frozenset({"a", "an", "the", "is", "are", "was", "were", "do", "does", "did"})
EMBEDDING_SIZE = 256
SENTENCE_TYPE_PATTERNS = {
    SentenceType.QUESTION: r".*\?",
    SentenceType.REFUSAL: r"(I cannot|The documents do not) [^,]*",
    SentenceType.GREETING: r"(Hello|Thanks|I hope) ?[^,]*",
    SentenceType.LEAD_IN: r"Here is .*",
    SentenceType.AFFIRMATION: r"Yes\.",
    SentenceType.DENIAL: r"No\.",
    SentenceType.ANAPHORIC: r"(He|She) .*",
    SentenceType.FRAGMENT: r"\w+( \w+)?[.:]?",
}


def score_word_overlap(premise, hypothesis):
    """Return three-way probabilities.

    The label is neutral if the hypothesis has a content word that the premise lacks. Otherwise it
    is contradiction if exactly one side is negated, and else entailment.
    """
    premise_words, hypothesis_words = (
        set(tokenize_words(text.lower())) for text in (premise, hypothesis)
    )
    if hypothesis_words - premise_words - NEGATIONS - STOP_WORDS:
        return NEUTRAL
    same_polarity = premise_words.isdisjoint(NEGATIONS) == hypothesis_words.isdisjoint(NEGATIONS)
    return ENTAILMENT if same_polarity else CONTRADICTION


def create_score_function(scores):
    """Return `scores` as a function. Pairs missing from a mapping are scored by word overlap."""
    if isinstance(scores, Mapping):
        return lambda *pair: scores.get(pair) or score_word_overlap(*pair)
    return scores if callable(scores) else lambda *pair: scores


class FakeEngine(Engine):
    """Scores the English version of each text where there is one, and records its batches.

    Args:
        scores: Three-way probabilities, a mapping from (premise, hypothesis) to them, or a
            function of premise and hypothesis that returns them.
        translation: The value of `spec.translation`.

    Attributes:
        batches: The (premise, hypothesis) texts of each call.
    """

    def __init__(self, scores=score_word_overlap, *, translation="optional"):
        self.spec = EngineSpec("fake", translation=translation)
        self.batches = []
        self._score_texts = create_score_function(scores)

    @property
    def scored_pairs(self):
        """The (premise, hypothesis) texts of all calls."""
        return [pair for batch in self.batches for pair in batch]

    def score_pairs(self, pairs):
        texts = [tuple(side.english or side.text for side in pair) for pair in pairs]
        self.batches.append(texts)
        return [
            Prediction(
                dict(zip(THREE_WAY_LABELS, self._score_texts(*pair_texts), strict=True)),
                Route.ENGLISH if any(side.translation for side in pair) else Route.DIRECT,
            )
            for pair, pair_texts in zip(pairs, texts, strict=True)
        ]


class FakeCrossEncoder:
    """Has the interface of `NliCrossEncoder`. Its pooled states are zero.

    Args:
        scores: As for `FakeEngine`.
        hidden_size: The size of the pooled states.

    Attributes:
        scored_pairs: The (premise, hypothesis) texts of all calls.
    """

    name = "fake/cross-encoder"
    labels = THREE_WAY_LABELS

    def __init__(self, scores=score_word_overlap, *, hidden_size=4):
        self.scored_pairs = []
        self._score_texts = create_score_function(scores)
        self._hidden_size = hidden_size

    def predict_probabilities(self, pairs):
        self.scored_pairs += pairs
        return np.array([self._score_texts(*pair) for pair in pairs]).reshape(-1, len(self.labels))

    def predict_outputs(self, pairs):
        return ModelOutput(
            np.log(self.predict_probabilities(pairs)).astype(np.float32),
            np.zeros((len(pairs), self._hidden_size), np.float32),
        )

    def load_model(self):
        pass

    def get_signature(self):
        return self.name


class FakeSentenceEncoder:
    """Has the interface of `SentenceEncoder`. A word's vector is seeded by its hash.

    Attributes:
        encoded_texts: The texts of all calls.
    """

    def __init__(self):
        self.encoded_texts = []

    def encode(self, texts):
        self.encoded_texts += texts
        return list(map(_embed_text, texts))

    def get_signature(self):
        return "fake/sentence-encoder"


def _embed_text(text):
    words = tokenize_words(text.lower()) or [text]
    generators = (np.random.default_rng(zlib.crc32(word.encode())) for word in words)
    word_vectors = np.array(
        [generator.integers(-127, 128, EMBEDDING_SIZE, np.int8) for generator in generators]
    )
    weights = np.array([0.03 if word in STOP_WORDS | NEGATIONS else 1 for word in words], "float32")
    vector = weights @ word_vectors
    return SentenceEmbedding(vector / np.linalg.norm(vector), word_vectors, weights)


def classify_by_pattern(text, embedding):
    patterns = SENTENCE_TYPE_PATTERNS.items()
    matches = (name for name, pattern in patterns if re.fullmatch(pattern, text))
    return next(matches, SentenceType.STATEMENT)


def create_fake_indexer():
    return SourceIndexer(FakeSentenceEncoder(), classify_by_pattern)


def create_fake_judge(engine=None, translator="none", **options):
    """Return a `Judge` that loads no model.

    Args:
        engine: An `Engine` object. The default is a new `FakeEngine`.
        translator: As for `Judge`.
        **options: Other arguments of `Judge`.
    """
    config = JudgeConfig.from_options(
        engine=engine or FakeEngine(), translator=translator, **options
    )
    return Judge.from_config(config, indexer=create_fake_indexer())
