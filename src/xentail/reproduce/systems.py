"""Prediction helpers shared by both reproductions."""

from collections.abc import Sequence

from xentail.corpus.sides import get_pair
from xentail.formats import Row
from xentail.judge import Judge
from xentail.resources.progress import ProgressBar


def predict_labels(judge: Judge, rows: Sequence[Row]) -> list[str]:
    """Return the label that `judge` predicts for each row, showing a progress bar."""
    labels = (verdict.label for verdict in judge.judge_many(map(get_pair, rows)))
    return list(ProgressBar(labels, judge.engine.spec.name, len(rows)))


def compare_labels(
    gold_labels: Sequence[str | None], predicted_labels: Sequence[str]
) -> list[bool]:
    """Return for each pair whether its predicted label equals its gold label."""
    return [
        gold_label == predicted_label
        for gold_label, predicted_label in zip(gold_labels, predicted_labels, strict=True)
    ]
