import pytest

from tests.fakes import CONTRADICTION, NEUTRAL, FakeCrossEncoder
from tests.training_data import write_modality_pairs
from xentail import Judge, Pair
from xentail.errors import InputError
from xentail.formats import Row
from xentail.formats.model_file import write_model
from xentail.labels import TWO_WAY_LABELS
from xentail.training import cascade
from xentail.training.from_files import train


def create_fake_model(spec):
    return FakeCrossEncoder(
        lambda premise, _: CONTRADICTION if " not " in premise else NEUTRAL,
        hidden_size=spec.hidden_size,
    )


def test_train_adapts_cascade_to_union_of_files(monkeypatch, tmp_path):
    monkeypatch.setattr(cascade, "create_caching_model_factory", lambda *_: create_fake_model)
    path = write_modality_pairs(tmp_path / "pairs.jsonl")
    model = train([path, path], "fused", translator="none")
    assert (model.labels, model.provenance["pairs"]) == (TWO_WAY_LABELS, 24)
    assert model.provenance["cross_validation"]["accuracy"] > model.provenance["accuracy_before"]
    write_model(tmp_path / "model.json", model)
    with pytest.raises(InputError, match="two-way model"):
        Judge(model=tmp_path / "model.json", translator="none")


@pytest.mark.parametrize(
    ("row_count", "message"), [(2, "20 to 50,000 pairs"), (20, "needs two labels")]
)
def test_train_cascade_rejects_insufficient_data(row_count, message):
    rows = [Row("1", "", Pair("It rains.", "It is wet."), "entailment")] * row_count
    with pytest.raises(InputError, match=message):
        cascade.train_cascade(rows, Judge(translator="none"))
