"""Classifies an answer's sentences in any language: claims, and sentences that assert nothing.

The model is a multinomial logistic regression on the sentence encoder's output.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from xentail.runtime import SentenceEmbedding

MODEL_PATH = Path(__file__).with_name("sentence_types.json")
# A low-confidence anaphor counts as a statement, as an unrelated prefix could fail a true claim.
MIN_ANAPHORIC_PROBABILITY = 0.8
# Feature scales, relative to the unit sentence vector.
_FIRST_WORD_SCALE = 0.5
_SURFACE_SCALE = 0.4


class SentenceType(StrEnum):
    """The function of a sentence in an answer.

    Attributes:
        STATEMENT: A self-contained claim or instruction.
        ANAPHORIC: A claim whose subject is a pronoun or is omitted.
        FRAGMENT: A phrase without a proposition, such as a short reply or a topic heading.
        AFFIRMATION: A bare "yes".
        DENIAL: A bare "no".
        REFUSAL: Says only that the assistant or its sources do not have the answer.
        LEAD_IN: Announces what follows.
        OFFER: Offers more help.
        GREETING: A greeting, thanks, an apology or a wish.
        QUESTION: Asks something.
    """

    STATEMENT = "statement"
    ANAPHORIC = "anaphoric"
    FRAGMENT = "fragment"
    AFFIRMATION = "affirmation"
    DENIAL = "denial"
    REFUSAL = "refusal"
    LEAD_IN = "lead_in"
    OFFER = "offer"
    GREETING = "greeting"
    QUESTION = "question"


NON_CLAIM_TYPES = (
    SentenceType.REFUSAL,
    SentenceType.LEAD_IN,
    SentenceType.OFFER,
    SentenceType.GREETING,
    SentenceType.QUESTION,
)


@dataclass(frozen=True, eq=False)
class SentenceTypeModel:
    """A fitted classifier.

    Attributes:
        types: The type of each row of `coefficients`.
        coefficients: A column for each value of `extract_features`.
        intercepts: The constant term of each type.
        threshold: The total probability of `NON_CLAIM_TYPES` above which a sentence is not a claim.
        provenance: How the model was fitted.
    """

    types: Sequence[SentenceType]
    coefficients: np.ndarray
    intercepts: np.ndarray
    threshold: float
    provenance: Mapping[str, Any]

    def predict_probabilities(self, features: np.ndarray) -> dict[SentenceType, float]:
        """Return the probability of each type for one sentence's `features`."""
        logits = self.coefficients @ features + self.intercepts
        weights = np.exp(logits - logits.max())
        return dict(zip(self.types, (weights / weights.sum()).tolist(), strict=True))

    def predict_type(self, features: np.ndarray) -> SentenceType:
        """Return the most probable type on the side of `threshold` that the sentence is on."""
        probabilities = self.predict_probabilities(features)
        is_non_claim = sum(probabilities[name] for name in NON_CLAIM_TYPES) > self.threshold
        candidates = [name for name in self.types if (name in NON_CLAIM_TYPES) == is_non_claim]
        if not is_non_claim and probabilities[SentenceType.ANAPHORIC] < MIN_ANAPHORIC_PROBABILITY:
            candidates.remove(SentenceType.ANAPHORIC)
        return max(candidates, key=probabilities.__getitem__)


def extract_features(text: str, embedding: SentenceEmbedding) -> np.ndarray:
    """Return the classifier's input for the sentence `text`.

    Max pooling keeps a fact visible in a sentence that is mostly a refusal, and the first word's
    vector shows a pronoun.
    """
    word_vectors = embedding.word_vectors
    surface_features = [
        text.endswith(("?", "？", "؟")),
        text.endswith((":", "：")),
        any(map(str.isdecimal, text)),
        not text[-1:].isalnum(),
        math.log(len(word_vectors)) / 2,
    ]
    return np.concatenate(
        [
            embedding.vector,
            word_vectors.max(axis=0),
            _FIRST_WORD_SCALE * word_vectors[0],
            _SURFACE_SCALE * np.array(surface_features),
        ]
    )


@cache
def load_sentence_type_model() -> SentenceTypeModel:
    """Return the model in `MODEL_PATH`."""
    document = json.loads(MODEL_PATH.read_bytes())
    return SentenceTypeModel(
        list(map(SentenceType, document["coefficients"])),
        np.array(list(document["coefficients"].values())),
        np.array(document["intercepts"]),
        document["threshold"],
        document["provenance"],
    )


def classify_sentence(text: str, embedding: SentenceEmbedding) -> SentenceType:
    """Return the type of the sentence `text`, given its `embedding` by the default encoder."""
    return load_sentence_type_model().predict_type(extract_features(text, embedding))
