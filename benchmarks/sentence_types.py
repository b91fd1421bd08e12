"""Fits the sentence type classifier (task: fit), or scores it on held-out sentences (task: score).

All sentences are model-written and model-labelled. The held-out file is never used for fitting.
"""

import argparse
import csv
import json
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from xentail.runtime import SentenceEncoder
from xentail.verification.sentence_types import (
    MODEL_PATH,
    NON_CLAIM_TYPES,
    SentenceType,
    extract_features,
    load_sentence_type_model,
)

DATA_DIRECTORY = Path(__file__).with_name("data")
L2_PENALTY = 1 / 30
FOLD_COUNT = 10
# The threshold is the lowest at which cross-validation skips at most this share of the claims.
MAX_SKIPPED_CLAIM_RATE = 0.01
ADVERSATIVE_CONJUNCTIONS = {
    "ar": "، لكن ",
    "cs": ", ale ",
    "de": ", aber ",
    "en": ", but ",
    "es": ", pero ",
    "fr": ", mais ",
    "hi": ", लेकिन ",
    "id": ", tetapi ",
    "it": ", ma ",
    "ja": "が、",
    "ko": ", 하지만 ",
    "nl": ", maar ",
    "pl": ", ale ",
    "pt": ", mas ",
    "ru": ", но ",
    "sv": ", men ",
    "tr": ", ancak ",
    "vi": ", nhưng ",
    "zh": "，但",
}


class LabeledSentence(NamedTuple):
    label: str
    language: str
    text: str


def read_sentences(name: str) -> list[LabeledSentence]:
    with (DATA_DIRECTORY / name).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [LabeledSentence(**row) for row in rows]


def encode_features(texts: list[str]) -> np.ndarray:
    return np.array(
        list(map(extract_features, texts, SentenceEncoder().encode(texts), strict=True))
    )


def attach_statements(sentences: list[LabeledSentence]) -> dict[tuple[int, int], str]:
    """Join each non-claim to a statement in its language. The keys are their two indices."""
    generator = random.Random(0)
    compounds = {}
    for index, (label, language, text) in enumerate(sentences):
        if label not in NON_CLAIM_TYPES or label == SentenceType.QUESTION:
            continue
        statement_index = generator.choice(
            [i for i, other in enumerate(sentences) if other[:2] == ("statement", language)]
        )
        statement = sentences[statement_index].text
        separator = ADVERSATIVE_CONJUNCTIONS[language] if label == SentenceType.REFUSAL else ", "
        compounds[index, statement_index] = (
            f"{text.rstrip('.,。!！:：। ')}{separator}{statement[0].lower()}{statement[1:]}"
        )
    return compounds


def fit_model() -> None:
    sentences = read_sentences("sentence-types.tsv")
    compounds = attach_statements(sentences)
    features = encode_features([*(sentence.text for sentence in sentences), *compounds.values()])
    labels = np.array(
        [*(sentence.label for sentence in sentences), *["statement"] * len(compounds)]
    )
    count = len(sentences)

    def fit_classifier(indices: np.ndarray) -> LogisticRegression:
        # A compound is used only if both of its parts are, so that no test sentence leaks.
        selected = set(indices.tolist())
        rows = [*indices, *(count + i for i, key in enumerate(compounds) if selected >= set(key))]
        classifier = LogisticRegression(alpha=L2_PENALTY, max_iter=500)
        return classifier.fit(features[rows].astype(np.float32), labels[rows])

    scores = np.zeros(count)
    folds = StratifiedKFold(FOLD_COUNT, shuffle=True, random_state=0)
    for train_indices, test_indices in folds.split(features[:count], labels[:count]):
        classifier = fit_classifier(train_indices)
        probabilities = classifier.predict_proba(features[test_indices])
        scores[test_indices] = probabilities @ np.isin(classifier.classes_, NON_CLAIM_TYPES)
    is_non_claim = np.isin(labels[:count], NON_CLAIM_TYPES)
    threshold = np.quantile(scores[~is_non_claim], 1 - MAX_SKIPPED_CLAIM_RATE, method="higher")
    classifier = fit_classifier(np.arange(count))
    provenance = {
        "data": f"{count} model-written, model-labelled sentences in "
        f"{len(ADVERSATIVE_CONJUNCTIONS)} languages (benchmarks/data/sentence-types.tsv), and "
        f"{len(compounds)} compounds of a non-claim and a statement",
        "encoder": SentenceEncoder().get_signature(),
        "command": "python -m benchmarks.sentence_types fit",
        "cross_validation": {
            "folds": FOLD_COUNT,
            "non_claims_skipped": round(float(np.mean(scores[is_non_claim] > threshold)), 3),
            "claims_skipped": round(float(np.mean(scores[~is_non_claim] > threshold)), 3),
        },
    }
    coefficients = classifier.coef_.astype(float).round(3).tolist()
    document = {
        "provenance": provenance,
        "threshold": round(threshold, 3),
        "intercepts": classifier.intercept_.astype(float).round(3).tolist(),
        "coefficients": dict(zip(classifier.classes_, coefficients, strict=True)),
    }
    MODEL_PATH.write_text(json.dumps(document) + "\n", encoding="utf-8")
    print(document["threshold"], provenance)


def score_model() -> None:
    sentences = read_sentences("sentence-types-held-out.tsv")
    features = encode_features([sentence.text for sentence in sentences])
    predictions = list(map(load_sentence_type_model().predict_type, features))
    for name, is_non_claim in (("non-claims", True), ("claims", False)):
        outcomes = [
            (sentence, prediction in NON_CLAIM_TYPES)
            for sentence, prediction in zip(sentences, predictions, strict=True)
            if (sentence.label in NON_CLAIM_TYPES) == is_non_claim
        ]
        print(f"{name} skipped: {sum(skipped for _, skipped in outcomes)} of {len(outcomes)}")
        for sentence, is_skipped in outcomes:
            if is_skipped != is_non_claim:
                print(f"  {sentence.label}: {sentence.text}")


if __name__ == "__main__":
    tasks = {"fit": fit_model, "score": score_model}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    tasks[parser.parse_args().task]()
