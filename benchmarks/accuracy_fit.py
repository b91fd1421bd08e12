"""Refits the fused engine's default model on the training datasets."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.accuracy_sets import Dataset
from benchmarks.fitting_sets import create_examples_parser, load_training_datasets
from xentail.engines.fused.analysis import PairKind
from xentail.engines.fused.cascade import CascadePlan, StageSpec
from xentail.engines.fused.model_spec import ModelSpec
from xentail.engines.fused.serialization import DEFAULT_MODEL_PATH, serialize_cascade
from xentail.formats.model_file import ModelFile, write_model
from xentail.labels import THREE_WAY_LABELS, Route
from xentail.pipeline import Preprocessor
from xentail.resources.hardware import RuntimeConfig
from xentail.runtime.model_cache import load_pinned_revisions
from xentail.training.cascade import OutputCache, create_caching_model_factory, fit_cascade
from xentail.translation import TranslationService


def create_model_spec(
    name: str,
    repo_id: str,
    hidden_size: int,
    route: Route,
    display_name: str,
    adapter: str | None = None,
) -> ModelSpec:
    revision = load_pinned_revisions()[repo_id]
    return ModelSpec(name, repo_id, revision, hidden_size, route, display_name, adapter)


MULTILINGUAL_MODEL = create_model_spec(
    "multilingual",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    768,
    Route.DIRECT,
    "multilingual model",
)
# Also trained on encyclopedic and adversarial pairs, and on pairs that mix languages.
BROAD_MODEL = create_model_spec(
    "broad",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    768,
    Route.DIRECT,
    "broad multilingual model",
    "real-errors-2027-01",
)
# The most accurate, at three times the cost of the broad model.
LARGE_MODEL = create_model_spec(
    "large",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    1024,
    Route.ENGLISH,
    "large English model",
)

create_last_stage = partial(StageSpec, base_logit_weight=0.5, base_logit_scale=0.65)
# The numbers are each stage's exit threshold and strict exit threshold, which
# cascade_selection.py compares.
CASCADE_PLAN: CascadePlan = {
    PairKind.ENGLISH: [StageSpec(BROAD_MODEL, 0.8, 0.8), create_last_stage(LARGE_MODEL)],
    PairKind.TRANSLATED: [
        StageSpec(BROAD_MODEL, 0.6, 0.85, min_two_way_threshold=0.75),
        create_last_stage(LARGE_MODEL),
    ],
    PairKind.UNTRANSLATED: [
        StageSpec(BROAD_MODEL, 0.8, 0.8),
        create_last_stage(MULTILINGUAL_MODEL),
    ],
}
# Temperature scaling, as the fitted logits are overconfident on other corpora.
LOGIT_SCALE = 0.9


def compute_sample_weights(dataset: Dataset) -> list[float]:
    """Return weights that give each label a third of the total, and "no_entailment" two thirds."""
    labels = [example.label for example in dataset.examples]
    if dataset.label_scheme == "2":
        labels = [label if label == "entailment" else "no_entailment" for label in labels]
    label_counts = Counter(labels)
    label_weight = len(labels) / 3
    return [
        label_weight * (1 + (label == "no_entailment")) / label_counts[label] for label in labels
    ]


def fit_model(
    datasets: Iterable[Dataset], cache: OutputCache, plan: CascadePlan = CASCADE_PLAN
) -> ModelFile:
    pairs, labels, weights, dataset_sizes = [], [], [], {}
    for dataset in datasets:
        preprocessor = Preprocessor(TranslationService(dataset.translator))
        pairs += preprocessor.prepare_pairs([example.pair for example in dataset.examples])
        labels += [example.label for example in dataset.examples]
        weights += compute_sample_weights(dataset)
        dataset_sizes[dataset.name] = len(dataset.examples)
    model_factory = create_caching_model_factory(RuntimeConfig(), cache)
    cascade = fit_cascade(plan, model_factory, pairs, labels, np.array(weights))
    stages = {
        kind: [replace(stage, weights=LOGIT_SCALE * stage.weights) for stage in kind_stages]
        for kind, kind_stages in cascade.stages.items()
    }
    parameters = serialize_cascade(replace(cascade, stages=stages, two_way_odds=2.0))
    return ModelFile("fused", THREE_WAY_LABELS, parameters, {"sets": dataset_sizes})


def main() -> None:
    parser = create_examples_parser(__doc__)
    parser.add_argument("--output", type=Path, default=DEFAULT_MODEL_PATH)
    arguments = parser.parse_args()
    write_model(arguments.output, fit_model(load_training_datasets(arguments.examples_path), {}))


if __name__ == "__main__":
    main()
