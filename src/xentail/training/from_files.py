"""Training of any engine from pair files or feature files."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from xentail.config import JudgeConfig
from xentail.engines.registry import DEFAULT_ENGINE, ENGINE_SPECS, get_feature_engine_specs
from xentail.errors import InputError, validate_choice
from xentail.formats import (
    ReadOptions,
    Row,
    convert_label,
    infer_label_set,
    read_pairs,
    validate_rows,
)
from xentail.formats.model_file import ModelFile
from xentail.judge import Judge
from xentail.labels import LabelSet
from xentail.text.length import estimate_text_length
from xentail.training.feature_files import is_feature_file, read_features
from xentail.training.fitting import DEFAULT_FOLD_COUNT, build_cross_validation_report, fit
from xentail.training.table import (
    FeatureTable,
    extract_features,
    find_union_indices,
    get_feature_signature,
    merge_tables,
)

logger = logging.getLogger(__name__)

# A model records this percentile of its training texts' lengths as `max_premise_length`.
PREMISE_LENGTH_PERCENTILE = 90

type LabeledData = list[Row] | FeatureTable


def train(
    files: Sequence[str | Path],
    engine: str | None = None,
    *,
    labels: int | str | None = None,
    classifier: str | None = None,
    folds: int | None = None,
    seed: int = 0,
    read_options: ReadOptions | None = None,
    config: JudgeConfig | None = None,
    **judge_options: Any,
) -> ModelFile:
    """Train an engine on the union of several files.

    Args:
        files: Pair files or feature files. Rows without a label are skipped.
        engine: The engine's name. The default is that of the feature files, or "fused".
        labels: The label set, 2 or 3. The default is 3 if every file is three-way.
        classifier: For a baseline engine, "svm", "mlp" or "bayes".
        folds: For a baseline engine, the number of cross-validation folds. 0 disables it.
        seed: For a baseline engine, the random seed.
        read_options: The options for reading the files.
        config: The configuration of the `Judge` that preprocesses the pairs.
        **judge_options: Overrides for the fields of `config`.

    Returns:
        The model, which `write_model` saves.

    Raises:
        InputError: If a file or option is invalid, or the labels are insufficient for training.
    """
    paths = list(map(Path, files))
    if not paths:
        raise InputError("there is no file to train on")
    datasets = [_read_labeled_data(path, read_options or ReadOptions()) for path in paths]
    config = config or JudgeConfig()
    engine = engine or (config.engine if isinstance(config.engine, str) else None)
    spec = ENGINE_SPECS[_choose_engine(engine, paths, datasets)]
    labels = LabelSet(_choose_labels(labels, paths, datasets))
    judge = Judge.from_config(replace(config, engine=spec.name, labels=labels, **judge_options))
    if spec.default_classifier:
        classifier = classifier or spec.default_classifier
        model = _train_baseline(datasets, judge, classifier, folds, seed)
    elif classifier or folds is not None or seed:
        names = " and ".join(spec.name for spec in get_feature_engine_specs())
        raise InputError(f"classifier, folds and seed are only for the {names} engines")
    else:
        model = _run_trainer([rows for rows in datasets if isinstance(rows, list)], judge)
    file_records = [
        _describe_file(path, dataset) for path, dataset in zip(paths, datasets, strict=True)
    ]
    return replace(model, provenance={**model.provenance, "files": file_records})


def was_trained_on(model: ModelFile, path: Path) -> bool:
    """Return whether the provenance of `model` lists a file with the SHA-256 digest of `path`."""
    files = model.provenance.get("files")
    if not (isinstance(files, list) and path.is_file()):
        return False
    return _compute_file_digest(path) in [
        file.get("sha256") for file in files if isinstance(file, dict)
    ]


def _read_labeled_data(path: Path, read_options: ReadOptions) -> LabeledData:
    dataset: LabeledData
    if is_feature_file(path, read_options):
        dataset = read_features(path, read_options)
    else:
        dataset = validate_rows(read_pairs(path, read_options))
    labeled_indices = [index for index, label in enumerate(_get_labels(dataset)) if label]
    if not labeled_indices:
        raise InputError(f"{path} has no labeled pair. Set label_column")
    if len(labeled_indices) < len(dataset):
        logger.warning(
            "%s: %s pairs have no label, and are skipped", path, len(dataset) - len(labeled_indices)
        )
    return (
        dataset.select_rows(labeled_indices)
        if isinstance(dataset, FeatureTable)
        else [dataset[index] for index in labeled_indices]
    )


def _get_labels(dataset: LabeledData) -> Sequence[str | None]:
    return dataset.labels if isinstance(dataset, FeatureTable) else [row.label for row in dataset]


def _choose_engine(engine: str | None, paths: list[Path], datasets: list[LabeledData]) -> str:
    for path, dataset in zip(paths, datasets, strict=True):
        if isinstance(dataset, FeatureTable):
            if engine not in (None, dataset.engine):
                raise InputError(
                    f"{path} has the {dataset.engine} engine's features, not {engine}'s"
                )
            engine = dataset.engine
    engine = engine or DEFAULT_ENGINE
    validate_choice(
        "the engine to train",
        engine,
        [name for name, spec in ENGINE_SPECS.items() if spec.is_trainable],
    )
    return engine


def _choose_labels(
    requested_labels: int | str | None, paths: list[Path], datasets: list[LabeledData]
) -> str:
    two_way_paths = [
        path
        for path, dataset in zip(paths, datasets, strict=True)
        if infer_label_set(_get_labels(dataset)) != "3"
    ]
    if requested_labels is None:
        if 0 < len(two_way_paths) < len(paths):
            logger.info("%s is not three-way, so the model is two-way", two_way_paths[0])
        return "2" if two_way_paths else "3"
    validate_choice("labels", str(requested_labels), ("2", "3"))
    if str(requested_labels) == "3" and two_way_paths:
        raise InputError(f"{two_way_paths[0]} does not have three-way labels: set labels to 2")
    return str(requested_labels)


def _train_baseline(
    datasets: list[LabeledData], judge: Judge, classifier: str, folds: int | None, seed: int
) -> ModelFile:
    tables = [
        dataset if isinstance(dataset, FeatureTable) else extract_features(dataset, judge)
        for dataset in datasets
    ]
    table = merge_tables(
        [
            table.to_two_way() if judge.config.labels is LabelSet.TWO_WAY else table
            for table in tables
        ]
    )
    _log_duplicates(sum(map(len, tables)) - len(table))
    model = fit(table, classifier, seed)
    rows = [row for dataset in datasets if isinstance(dataset, list) for row in dataset]
    lengths = [estimate_text_length(row.pair.text) for row in rows if row.pair]
    if lengths and judge.engine.max_premise_length is not None:
        max_length = int(np.percentile(lengths, PREMISE_LENGTH_PERCENTILE))
        model = replace(model, parameters={**model.parameters, "max_premise_length": max_length})
    provenance = dict(model.provenance)
    if any(isinstance(dataset, list) for dataset in datasets):
        provenance["features"] = get_feature_signature(judge)
    if folds is None:
        # Each fold's training rows need every label.
        min_label_count = min(
            Counter(dict(zip(table.groups, table.labels, strict=True)).values()).values()
        )
        folds = min(DEFAULT_FOLD_COUNT, len(set(table.groups))) if min_label_count > 1 else 0
        if not folds:
            logger.warning("Skipping cross-validation, because one label has a single pair")
    if folds:
        provenance["cross_validation"] = build_cross_validation_report(
            table, classifier, folds, seed
        )
    return replace(model, provenance=provenance)


def _run_trainer(files: list[list[Row]], judge: Judge) -> ModelFile:
    label_set = judge.config.labels
    files = [
        [replace(row, label=convert_label(str(row.label), label_set)) for row in file]
        for file in files
    ]
    union_indices = find_union_indices(
        [(row.id, row.pair, row.label) for row in file] for file in files
    )
    rows = [
        file[index] for file, indices in zip(files, union_indices, strict=True) for index in indices
    ]
    _log_duplicates(sum(map(len, files)) - len(rows))
    return resolve_name(str(judge.engine.spec.trainer_path))(rows, judge)


def _log_duplicates(duplicate_count: int) -> None:
    if duplicate_count:
        logger.info("%s pairs are in an earlier file, and are skipped", duplicate_count)


def _describe_file(path: Path, dataset: LabeledData) -> dict[str, Any]:
    description = {"name": path.name, "pairs": len(dataset)}
    if path.is_file():
        description["sha256"] = _compute_file_digest(path)
    return description


def _compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
