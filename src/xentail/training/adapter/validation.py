"""Comparison of the unadapted and the adapted model on examples that training skipped."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from xentail.training.adapter.encoding import EncodedDataset
from xentail.training.adapter.examples import ENTAILMENT, UNLABELED
from xentail.training.adapter.prediction import Predictions
from xentail.training.adapter.recipe import TrainingSettings

type Metrics = dict[str, float]

_THRESHOLD = 0.5
_POOLED_TOKEN_COUNT = 3
_SYNTHETIC_VARIANTS = ("faithful", "control", "document", "edit")
_SHORT_PAIR_TOKENS = 16


def select_validation_sets(
    dataset: EncodedDataset, settings: TrainingSettings, max_size: int
) -> dict[str, np.ndarray]:
    """Return the example indices of each named set. Larger sets are sampled by whole answers."""
    is_excluded = dataset.find_excluded(settings.excluded_corpora, settings.excluded_languages)
    sets: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index in np.random.default_rng(0).permutation(
        np.flatnonzero(dataset.is_held_out | is_excluded)
    ):
        corpus, variant = str(dataset.corpora[index]), str(dataset.variants[index])
        is_synthetic = variant.startswith(_SYNTHETIC_VARIANTS)
        if is_excluded[index]:
            if is_synthetic or variant == "reversed":
                name = f"LEFT-OUT {'reversed' if variant == 'reversed' else 'synthetic'}"
            else:
                name = f"LEFT-OUT {corpus}"
        elif is_synthetic:
            is_short = dataset.lengths[index] <= _SHORT_PAIR_TOKENS
            name = f"synthetic/{'short-strings' if is_short else variant}"
        elif variant == "reversed":
            name = "nli/reversed"
        elif variant == "original":
            name = corpus
        else:
            name = f"{'ragtruth' if corpus.startswith('ragtruth') else corpus}/{variant}"
        key = _get_item_key(dataset, index)
        if key in sets[name] or len(sets[name]) < max_size:
            sets[name][key].append(index)
    return {name: np.concatenate(list(sets[name].values())) for name in sorted(sets)}


def _get_item_key(dataset: EncodedDataset, index: int) -> str:
    """The runs of an answer share a key. The versions of an NLI pair are separate items."""
    is_answer = dataset.corpora[index].startswith("ragtruth") and dataset.item_ids[index]
    return f"answer {dataset.item_ids[index]}" if is_answer else str(index)


def compute_metrics(
    dataset: EncodedDataset, indices: np.ndarray, predictions: Predictions, reference: Predictions
) -> Metrics:
    """Score `predictions` at `indices`, in percent. Errors are the positive class.

    An item is a whole answer or a pair. Its score is the maximum over its runs.

    Returns:
        `accuracy`, for which an unlabeled example's label is the class that `reference` predicts;
        `auc` and `f1` of items by the sequence head; and with a token head, `token_auc` (items by
        the mean of their three highest token scores), `token_f1` (items with any flagged token)
        and `span_f1` (characters).
    """
    labels = dataset.labels[indices].astype(int)
    labels = np.where(labels == UNLABELED, 1 << reference.sequences[indices].argmax(1), labels)
    probabilities = predictions.sequences[indices]
    metrics = {"accuracy": np.mean(labels >> probabilities.argmax(1) & 1)}
    _, items = np.unique([_get_item_key(dataset, index) for index in indices], return_inverse=True)

    def pool_items(values: np.ndarray) -> np.ndarray:
        maxima = np.zeros(items.max() + 1)
        np.maximum.at(maxima, items, values)
        return maxima

    has_error = pool_items(labels != ENTAILMENT) > 0
    has_both_classes = 0 < has_error.sum() < len(has_error)
    if has_both_classes:
        scores = pool_items(1 - probabilities[:, 0])
        metrics["auc"] = roc_auc_score(has_error, scores)
        metrics["f1"] = f1_score(has_error, scores > _THRESHOLD)
    positions = [
        np.flatnonzero(dataset.token_labels[part]) + part.start
        for part in map(dataset.get_slice, indices)
    ]
    errors = [predictions.token_errors[part] for part in positions]
    if not np.isnan(np.concatenate(errors)).any():
        ranked = [np.sort(part) if len(part) else np.zeros(1) for part in errors]
        if has_both_classes:
            means = np.array([part[-_POOLED_TOKEN_COUNT:].mean() for part in ranked])
            metrics["token_auc"] = roc_auc_score(has_error, pool_items(means))
            maxima = pool_items(np.array([part[-1] for part in ranked]))
            metrics["token_f1"] = f1_score(has_error, maxima > _THRESHOLD)
        known = np.concatenate(positions)[
            np.repeat(~dataset.is_weak[indices], list(map(len, positions)))
        ]
        is_error = dataset.token_labels[known] & ENTAILMENT == 0
        if is_error.any():
            metrics["span_f1"] = f1_score(
                is_error,
                predictions.token_errors[known] > _THRESHOLD,
                sample_weight=dataset.piece_lengths[dataset.token_ids[known]].astype(float),
            )
    return {name: round(100 * float(value), 1) for name, value in metrics.items()}


def format_report(report: Mapping[str, Mapping[str, Metrics]]) -> str:
    """Return a table of each set's metrics, as `unadapted>adapted`."""
    names = ("accuracy", "auc", "f1", "token_auc", "token_f1", "span_f1")
    lines = [f"{'set':30}{'size':>5}" + "".join(f"{name:>10}" for name in names)]
    for title, results in report.items():
        cells = (
            ">".join(
                f"{results[model][name]:.1f}"
                for model in ("unadapted", "adapted")
                if name in results[model]
            )
            for name in names
        )
        size = results["size"]["examples"]
        lines.append(f"{title:30}{size:5}{''.join(f'{cell:>10}' for cell in cells)}".rstrip())
    return "\n".join(lines)
