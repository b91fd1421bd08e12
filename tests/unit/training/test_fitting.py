from dataclasses import replace

import numpy as np
import pytest

from xentail.errors import InputError
from xentail.labels import THREE_WAY_LABELS, TWO_WAY_LABELS
from xentail.training import fitting
from xentail.training.fitting import cross_validate, fit, predict
from xentail.training.table import FeatureTable, merge_tables

IDS = tuple(map(str, range(30)))
TABLE = FeatureTable(
    "lexical",
    ("ngram", "chunk"),
    np.c_[np.arange(30) % 3, np.arange(30)].astype(float),
    THREE_WAY_LABELS * 10,
    IDS,
    IDS,
)


def test_predict_selects_model_features_by_name():
    model = fit(TABLE.drop_features("chunk"), "bayes")
    assert model.parameters["features"] == ["ngram"]
    assert predict(model, TABLE.select_features("chunk", "ngram")) == list(TABLE.labels)


def test_cross_validate_excludes_test_groups_from_training(monkeypatch):
    table = replace(TABLE, groups=IDS[:6] * 5)
    group_counts = []
    fit_classifier = fitting.fit_classifier

    def record_fit(name, values, *arguments):
        group_counts.append(np.bincount(values[:, 1].astype(int) % 6, minlength=6))
        return fit_classifier(name, values, *arguments)

    monkeypatch.setattr(fitting, "fit_classifier", record_fit)
    assert cross_validate(table, "bayes", 2) == list(TABLE.labels)
    assert [sorted(counts) for counts in group_counts] == [[0, 0, 0, 5, 5, 5]] * 2


def test_merge_tables_removes_duplicates_and_uses_two_way_labels():
    merged = merge_tables(
        [TABLE.select_rows(range(20)), TABLE.select_rows(range(10, 30)).to_two_way()]
    )
    assert merged.ids == IDS
    assert merged.labels == TABLE.to_two_way().labels
    assert fit(merged, "bayes").labels == TWO_WAY_LABELS
    with pytest.raises(InputError, match="cannot be joined"):
        merge_tables([TABLE, TABLE.drop_features("chunk")])


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["entailment"] * 30, "no pair is labeled (neutral|no_entailment)"),
        (["entailment", "contradiction"] * 15, "labeled neutral.*set labels to 2"),
        (["entailment", None] * 15, "pair 1 has no label"),
        (["entailment"] * 29 + ["no_entailment"], "too few pairs are labeled no_entailment"),
    ],
    ids=["single_label", "no_neutral", "unlabeled_row", "single_example"],
)
def test_cross_validate_rejects_insufficient_labels(labels, message):
    with pytest.raises(InputError, match=message):
        cross_validate(TABLE.with_labels(labels), "bayes")
