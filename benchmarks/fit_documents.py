"""Refits the logistic models of `check` (task: claims) and `diff` (task: findings).

Each task overwrites its models in verification/logistic_models, and prints their true and false
positives on each training dataset.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import document_sets
from benchmarks.arguments import run_tasks
from xentail import Judge, __version__
from xentail.documents.comparison.alignment import align_sentences
from xentail.documents.comparison.scoring import compare_sentences, extract_conflict_features
from xentail.verification import ClaimQuery, split_into_chunks
from xentail.verification.logistic import (
    LOGISTIC_MODEL_DIRECTORY,
    LogisticModel,
    load_logistic_model,
)

type RowsByDataset = dict[str, list[tuple[dict[str, float], bool]]]

LANGUAGE_PAIRS = (("en", "it"), ("de", "fr"), ("en", "de"))
# In a balanced fit, a dataset's sample weights sum to this value times its multiplier.
BASE_DATASET_WEIGHT = 200
# These have real errors, or those of a chat model.
DATASET_MULTIPLIERS = {"RAGTruth": 6, "retrieved answers": 3}


def compute_balanced_weights(datasets: RowsByDataset) -> np.ndarray:
    """Balance the classes within each dataset, so that a row's dataset predicts nothing."""
    weights = []
    for name, rows in datasets.items():
        targets = np.array([target for _, target in rows])
        class_sizes = np.where(targets, targets.sum(), (~targets).sum())
        weights.append(BASE_DATASET_WEIGHT * DATASET_MULTIPLIERS.get(name, 1) / 2 / class_sizes)
    return np.concatenate(weights)


def refit_model(
    model_name: str,
    datasets: RowsByDataset,
    *,
    positive_weight: float = 1.0,
    balanced: bool = False,
) -> None:
    """Fit and overwrite a logistic model. `positive_weight` scales the positive rows' weights."""
    features, targets = zip(*(row for rows in datasets.values() for row in rows), strict=True)
    weights = np.where(targets, positive_weight, 1.0)
    if balanced:
        weights *= compute_balanced_weights(datasets)
    regression = LogisticRegression(alpha=1 / 30, max_iter=2000)
    regression.fit([list(row.values()) for row in features], targets, weights)
    provenance = load_logistic_model(model_name).provenance
    model = LogisticModel(
        dict(zip(features[0], regression.coef_[0].round(2).tolist(), strict=True)),
        round(float(regression.intercept_[0]), 2),
        {key: provenance[key] for key in ("target", "engine", "data", "command")}
        | {"xentail": __version__, "rows": {name: len(rows) for name, rows in datasets.items()}},
    )
    path = LOGISTIC_MODEL_DIRECTORY / f"{model_name}.json"
    path.write_text(json.dumps(model.to_dict(), indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {path}")
    for name, rows in datasets.items():
        predicted, expected = np.array(
            [(model.predict_probability(row) > 0.5, target) for row, target in rows]
        ).T
        print(
            f"  {name}: {(predicted & expected).sum()} true positives of {expected.sum()}, "
            f"{(predicted & ~expected).sum()} false positives of {(~expected).sum()}"
        )


def fit_claim_models(data_directory: Path) -> None:
    verifier = Judge(translator="none").verifier
    entailment_rows: RowsByDataset = defaultdict(list)
    contradiction_rows: RowsByDataset = defaultdict(list)
    for name, examples in document_sets.load_training_claims(data_directory).items():
        examples = [
            example for example in examples if len(split_into_chunks(example.pair.hypothesis)) == 1
        ]
        premises = list(dict.fromkeys(example.pair.text for example in examples))
        source_indexes = verifier.index_sources(list(map(split_into_chunks, premises)))
        sources = dict(zip(premises, source_indexes, strict=True))
        queries = [
            ClaimQuery(sources[example.pair.text], *split_into_chunks(example.pair.hypothesis))
            for example in examples
        ]
        for example, task in zip(examples, verifier.run_verification_tasks(queries), strict=True):
            scores = task.get_passage_scores()
            if name != "unrelated":
                entailment_rows[name].append(
                    (scores.extract_entailment_features(), example.label == "entailment")
                )
            if example.label in ("neutral", "contradiction"):
                contradiction_rows[name].append(
                    (scores.extract_contradiction_features(), example.label == "contradiction")
                )
    refit_model("claim_entailment", entailment_rows, balanced=True)
    refit_model("claim_contradiction", contradiction_rows)


def build_training_pairs(data_directory: Path) -> Iterator[tuple[str, document_sets.DocumentPair]]:
    for languages in LANGUAGE_PAIRS:
        paragraphs = document_sets.read_parallel_paragraphs(
            data_directory, languages, "dev", held_out_only=True
        )
        paragraphs = document_sets.insert_short_lines(paragraphs, languages)
        yield "unchanged", document_sets.build_unchanged_pair(paragraphs)
        yield "edited", document_sets.build_edited_pair(paragraphs, seed=1)
        yield "shortened", document_sets.build_shortened_pair(paragraphs)
        if languages[0] == "en":
            yield "negated", document_sets.build_negated_pair(paragraphs)


def fit_finding_models(data_directory: Path) -> None:
    judge = Judge(translator="none")
    omission_rows: RowsByDataset = defaultdict(list)
    conflict_rows: RowsByDataset = defaultdict(list)
    for name, documents in build_training_pairs(data_directory):
        a, b = judge.verifier.index_sources(
            [split_into_chunks(documents.a), split_into_chunks(documents.b)]
        )
        a_alignments, b_alignments = align_sentences(a, b)
        a_comparisons = compare_sentences(a, b, a_alignments, judge.pipeline)
        b_comparisons = compare_sentences(b, a, b_alignments, judge.pipeline)
        # Negatives come from the unchanged pair only, so that each sentence counts once.
        include_negatives = name == "unchanged"
        for kind, source, comparisons in (
            ("only_in_a", a, a_comparisons),
            ("only_in_b", b, b_comparisons),
        ):
            for chunk, comparison in zip(source.chunks, comparisons, strict=True):
                is_omitted = (kind, chunk.line) in documents.expected_findings
                if comparison.scored_pair and (is_omitted or include_negatives):
                    omission_rows[name].append((comparison.extract_omission_features(), is_omitted))
        for chunk, comparison in zip(a.chunks, a_comparisons, strict=True):
            is_conflict = (
                name == "negated" and ("conflict", chunk.line) in documents.expected_findings
            )
            index = comparison.alignment.aligned_index
            if comparison.scored_pair and index is not None and (is_conflict or include_negatives):
                features = extract_conflict_features(comparison, b_comparisons[index])
                conflict_rows[name].append((features, is_conflict))
    # Positives are rarer in real documents than in these, so false positives cost more.
    refit_model("sentence_omission", omission_rows, positive_weight=0.3)
    refit_model("sentence_conflict", conflict_rows, positive_weight=0.3)


if __name__ == "__main__":
    run_tasks(__doc__, {"claims": fit_claim_models, "findings": fit_finding_models})
