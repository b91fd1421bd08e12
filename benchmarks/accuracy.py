"""Measures the fused engine's accuracy on the evaluation datasets, with ablations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy_sets import (
    Dataset,
    Example,
    load_additional_datasets,
    load_evaluation_datasets,
    read_examples,
)
from benchmarks.arguments import create_parser
from xentail import Judge, Verdict
from xentail.config import JudgeConfig
from xentail.engines.direct import DirectEngine
from xentail.engines.fused.cascade import Cascade
from xentail.engines.fused.engine import FusedEngine
from xentail.evaluation.metrics import BOOTSTRAP_RESAMPLE_COUNT, CALIBRATION_BIN_COUNT, SEED
from xentail.runtime import MULTILINGUAL_CHECKPOINT
from xentail.training.cascade import CachingCrossEncoder, OutputCache, create_caching_model_factory

COLUMN_NAMES = (
    "dataset",
    "pairs",
    "`direct`",
    "`fused`, no translator",
    "first model only",
    "every model on every pair",
    "`fused`",
    "gain over `direct` (95% interval)",
    "models run per pair",
    "calibration error, `direct` / `fused`",
)


def with_exit_threshold(cascade: Cascade, threshold: float) -> Cascade:
    changes = {
        "exit_threshold": threshold,
        "strict_exit_threshold": threshold,
        "min_two_way_threshold": 0,
    }
    stages = {
        kind: [replace(stage, spec=replace(stage.spec, **changes)) for stage in kind_stages]
        for kind, kind_stages in cascade.stages.items()
    }
    return replace(cascade, stages=stages)


def judge_dataset(
    dataset: Dataset,
    cache: OutputCache,
    engine: str,
    exit_threshold: float | None = None,
    **options,
) -> list[Verdict]:
    """Judge `dataset`. A non-None `exit_threshold` overrides that of every cascade stage."""
    labels = "3" if dataset.force_three_way else dataset.label_scheme
    options = {"translator": dataset.translator, "labels": labels, **options}
    config = JudgeConfig.from_options(**options)
    if engine == "direct":
        model = CachingCrossEncoder(MULTILINGUAL_CHECKPOINT, config.runtime, cache)
        caching_engine = DirectEngine(model, config.labels)
    else:
        cascade = FusedEngine.from_config(config).cascade
        if exit_threshold is not None:
            cascade = with_exit_threshold(cascade, exit_threshold)
        model_factory = create_caching_model_factory(config.runtime, cache)
        caching_engine = FusedEngine(cascade, model_factory, config.labels)
    judge = Judge.from_config(replace(config, engine=caching_engine, model=None))
    return list(judge.judge_many(example.pair for example in dataset.examples))


def compute_correct_mask(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> np.ndarray:
    return np.array(
        [
            verdict.label == example.label
            or (example.label == "no_entailment" and verdict.label in ("neutral", "contradiction"))
            for example, verdict in zip(examples, verdicts, strict=True)
        ]
    )


def compute_balanced_weights(examples: Sequence[Example]) -> np.ndarray:
    """Return sample weights that give every label the same total weight."""
    label_counts = Counter(example.label for example in examples)
    return np.array([1 / label_counts[example.label] for example in examples])


def compute_calibration_error(examples: Sequence[Example], verdicts: Sequence[Verdict]) -> float:
    """Return the expected calibration error under balanced sample weights."""
    confidences = np.array([verdict.confidence for verdict in verdicts])
    bins = np.minimum(confidences * CALIBRATION_BIN_COUNT, CALIBRATION_BIN_COUNT - 1).astype(int)
    weights = compute_balanced_weights(examples)
    errors = np.bincount(bins, weights * (confidences - compute_correct_mask(examples, verdicts)))
    return np.abs(errors).sum() / weights.sum()


def compute_bootstrap_interval(gains: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the paired bootstrap's 95% interval for the weighted mean of `gains`."""
    indices = np.random.default_rng(SEED).integers(
        len(gains), size=(BOOTSTRAP_RESAMPLE_COUNT // 5, len(gains))
    )
    return np.quantile(np.average(gains[indices], 1, weights[indices]), [0.025, 0.975])


def evaluate_dataset(dataset: Dataset, cache: OutputCache) -> list[str]:
    """Return the report's cells for `dataset`, in the order of `COLUMN_NAMES`."""
    examples = dataset.examples
    direct, fused = (judge_dataset(dataset, cache, engine) for engine in ("direct", "fused"))
    ablations = [
        judge_dataset(replace(dataset, translator="none"), cache, "fused"),
        judge_dataset(dataset, cache, "fused", exit_threshold=0),
        judge_dataset(dataset, cache, "fused", exit_threshold=1),
    ]
    is_balanced = dataset.use_balanced_accuracy
    weights = compute_balanced_weights(examples) if is_balanced else np.ones(len(examples))
    scores = [
        100.0 * compute_correct_mask(examples, verdicts) for verdicts in (direct, *ablations, fused)
    ]
    gains = scores[-1] - scores[0]
    lower, upper = compute_bootstrap_interval(gains, weights)
    return [
        dataset.name + ", balanced" * is_balanced,
        f"{len(examples):,}",
        *(f"{np.average(pair_scores, weights=weights):.1f}" for pair_scores in scores),
        f"{np.average(gains, weights=weights):+.1f} ({lower:+.1f} to {upper:+.1f})",
        f"{np.mean([len(verdict.details['models']) for verdict in fused]):.1f}",
        " / ".join(
            f"{compute_calibration_error(examples, verdicts):.3f}" for verdicts in (direct, fused)
        ),
    ]


def print_report(datasets: Iterable[Dataset], cache: OutputCache) -> None:
    for cells in (COLUMN_NAMES, ["---"] * len(COLUMN_NAMES)):
        print("|", " | ".join(cells), "|")
    for dataset in datasets:
        print("|", " | ".join(evaluate_dataset(dataset, cache)), "|", flush=True)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--also", type=Path, action="append", default=[], help="a file of pairs")
    parser.add_argument("--neural", action="store_true", help="add flan-t5-base's rows (slow)")
    parser.add_argument("--others", action="store_true", help="add the datasets with no target")
    arguments = parser.parse_args()
    datasets = [
        *(
            dataset
            for dataset in load_evaluation_datasets(arguments.data_directory)
            if arguments.neural or dataset.translator == "auto"
        ),
        *(Dataset(path.name, read_examples(path), force_three_way=True) for path in arguments.also),
        *(load_additional_datasets(arguments.data_directory) if arguments.others else ()),
    ]
    print_report(datasets, {})


if __name__ == "__main__":
    main()
