"""Feature tables: the training and test data of the baseline classifiers."""

import logging
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from typing import Self, cast

import numpy as np

from xentail.batch.language_correction import LanguageCorrector
from xentail.datatypes import PreparedPair
from xentail.engines.baselines.engine import BaselineEngine
from xentail.engines.registry import get_feature_engine_specs
from xentail.errors import InputError, validate_choice
from xentail.formats import (
    ReadOptions,
    Row,
    convert_label,
    infer_label_set,
    read_pairs,
    validate_rows,
)
from xentail.judge import Judge
from xentail.labels import THREE_WAY_LABELS, TWO_WAY_LABELS
from xentail.pipeline import MAX_BATCH_PAIRS
from xentail.resources.progress import ProgressBar
from xentail.training.folds import get_source_id

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """Feature vectors with their labels.

    Attributes:
        engine: The name of the engine that extracted the features.
        names: The feature name of each column.
        values: A matrix of shape `(pairs, features)`.
        labels: Each row's gold label, or None.
        ids: Each row's ID.
        groups: Each row's cross-validation group. Variants of one pair share a group.
    """

    engine: str
    names: tuple[str, ...]
    values: np.ndarray
    labels: tuple[str | None, ...]
    ids: tuple[str, ...]
    groups: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def label_set(self) -> tuple[str, ...]:
        """The three-way labels if all rows are three-way, and otherwise the two-way labels."""
        return _infer_training_labels(self.labels)

    def to_two_way(self) -> Self:
        """Return a copy with two-way labels."""
        return self.with_labels([label and convert_label(label, 2) for label in self.labels])

    def with_labels(self, labels: Iterable[str | None]) -> Self:
        """Return a copy with `labels`, which has one element for each row."""
        return replace(self, labels=tuple(label for label, _ in zip(labels, self.ids, strict=True)))

    def select_features(self, *names: str) -> Self:
        """Return a copy with only the named features, in that order."""
        return replace(self, names=names, values=self.values[:, self._get_column_indices(names)])

    def drop_features(self, *names: str) -> Self:
        """Return a copy without the named features."""
        dropped_indices = self._get_column_indices(names)
        return self.select_features(
            *(name for index, name in enumerate(self.names) if index not in dropped_indices)
        )

    def select_rows(self, indices: Iterable[int]) -> Self:
        """Return a copy with only the rows at `indices`, in that order."""
        rows = list(indices)
        return replace(
            self,
            values=self.values[rows],
            labels=tuple(self.labels[row] for row in rows),
            ids=tuple(self.ids[row] for row in rows),
            groups=tuple(self.groups[row] for row in rows),
        )

    def _get_column_indices(self, names: Sequence[str]) -> list[int]:
        for name in names:
            validate_choice("the feature", name, self.names)
        return [self.names.index(name) for name in names]


def _infer_training_labels(labels: Iterable[str | None]) -> tuple[str, ...]:
    return THREE_WAY_LABELS if infer_label_set(labels) == "3" else TWO_WAY_LABELS


def extract_features(rows: Iterable[Row], judge: Judge) -> FeatureTable:
    """Translate pairs to English and extract their features.

    Args:
        rows: The pairs, with or without labels.
        judge: A judge whose engine exports features.

    Returns:
        A table with a row for each of `rows`.

    Raises:
        InputError: If the engine has no features, or a row is invalid or cannot be translated.
    """
    engine = _get_baseline_engine(judge)
    blocks = [np.empty((0, len(engine.spec.feature_names)))]
    labels, ids, groups, uncertain_locations = [], [], [], []
    language_corrector = LanguageCorrector(judge)
    progress = ProgressBar(rows, desc="Features", unit=" pairs")
    for batch in batched(progress, MAX_BATCH_PAIRS, strict=False):
        corrected_rows = [
            row for row, _ in language_corrector.correct_languages(validate_rows(batch))
        ]
        pairs = judge.prepare_pairs([row.pair for row in corrected_rows if row.pair])
        for row, pair in zip(corrected_rows, pairs, strict=True):
            if any(side.english is None for side in pair):
                uncertain_locations.append(row.location)
            labels.append(row.label)
            ids.append(str(row.id))
            groups.append(get_source_id(row) or str(row.id))
        try:
            blocks.append(engine.extract_features(pairs))
        except InputError:
            for row, pair in zip(corrected_rows, pairs, strict=True):  # Find the row's location.
                _validate_pair(engine, row, pair)
            raise
    if uncertain_locations:
        logger.warning(
            f"{len(uncertain_locations):,} pairs have a side of uncertain language that "
            f"was treated as English, first at {uncertain_locations[0]}. "
            "Set text_lang and hypothesis_lang to override detection"
        )
    return FeatureTable(
        engine.spec.name,
        engine.spec.feature_names,
        np.vstack(blocks),
        tuple(labels),
        tuple(ids),
        tuple(groups),
    )


def extract_features_from_file(
    path: Path,
    judge: Judge,
    *,
    labels: int | str | None = None,
    read_options: ReadOptions | None = None,
) -> FeatureTable:
    """Read a pair file and extract its features.

    Args:
        path: The pair file.
        judge: A judge whose engine exports features.
        labels: The label set, 2 or 3. The default is 3 if the file is three-way, and otherwise 2.
        read_options: The options for reading the file.

    Returns:
        A table with a row for each pair.

    Raises:
        InputError: If the file has no pairs, or an invalid row or label.
    """
    rows = validate_rows(read_pairs(path, read_options or ReadOptions()))
    if not rows:
        raise InputError(f"{path} has no pairs")
    labels = labels or len(_infer_training_labels(row.label for row in rows))
    rows = [replace(row, label=row.label and convert_label(row.label, labels)) for row in rows]
    return extract_features(rows, judge)


def get_feature_signature(judge: Judge) -> dict[str, str]:
    """Return the version of every resource that can change the result of `extract_features`."""
    return {
        **_get_baseline_engine(judge).get_feature_signature(),
        "translator": judge.translation_service.get_signature(),
    }


def merge_tables(tables: Sequence[FeatureTable]) -> FeatureTable:
    """Return the union of `tables`, which is two-way if any of them is.

    Raises:
        InputError: If the tables have different features.
    """
    first = tables[0]
    if any(set(table.names) != set(first.names) for table in tables):
        feature_sets = " and ".join(
            dict.fromkeys(f"({', '.join(table.names)})" for table in tables)
        )
        raise InputError(f"these sets of features cannot be joined: {feature_sets}")
    tables = [table.select_features(*first.names) for table in tables]
    if (
        _infer_training_labels(label for table in tables for label in table.labels)
        == TWO_WAY_LABELS
    ):
        tables = [table.to_two_way() for table in tables]
    keys = [
        list(zip(table.ids, table.labels, map(bytes, table.values.copy()), strict=True))
        for table in tables
    ]
    parts = list(map(FeatureTable.select_rows, tables, find_union_indices(keys), strict=True))
    return replace(
        first,
        values=np.vstack([part.values for part in parts]),
        labels=tuple(label for part in parts for label in part.labels),
        ids=tuple(row_id for part in parts for row_id in part.ids),
        groups=tuple(group for part in parts for group in part.groups),
    )


def find_union_indices(corpora: Iterable[Sequence[Hashable]]) -> list[list[int]]:
    """Select the rows of a union of corpora.

    Duplicates within one corpus are kept, because they act as sample weights.

    Args:
        corpora: For each corpus, the key of each row.

    Returns:
        For each corpus, the indices of the rows whose key is not in an earlier corpus.
    """
    seen_keys: set[Hashable] = set()
    indices = []
    for keys in corpora:
        indices.append([index for index, key in enumerate(keys) if key not in seen_keys])
        seen_keys.update(keys)
    return indices


def _validate_pair(engine: BaselineEngine, row: Row, pair: PreparedPair) -> None:
    try:
        engine.get_english_texts(pair)
    except InputError as error:
        raise InputError(f"{row.location}: {error}") from None


def _get_baseline_engine(judge: Judge) -> BaselineEngine:
    if not judge.engine.spec.feature_names:
        names = " and ".join(spec.name for spec in get_feature_engine_specs())
        raise InputError(f"only {names} have features, not {judge.engine.spec.name}")
    return cast(BaselineEngine, judge.engine)
