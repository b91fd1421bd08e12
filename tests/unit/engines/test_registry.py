import pytest

from xentail import InputError, Judge
from xentail.datatypes import Prediction
from xentail.engines.registry import ENGINE_SPECS, Engine, EngineSpec


class ConstantEngine(Engine):
    spec = EngineSpec("constant", f"{__name__}:ConstantEngine")

    def score_pairs(self, pairs):
        scores = {"entailment": 0.4, "neutral": 0.35, "contradiction": 0.25}
        return [Prediction(scores) for _ in pairs]


def test_judge_accepts_engine_object():
    judge = Judge(ConstantEngine())
    assert judge.judge("It rains.", "It is wet.").label == "entailment"
    assert judge.with_options(labels=2).judge("It rains.", "It is wet.").label == "no_entailment"
    assert judge.get_signature()["engine"] == "constant"


def test_judge_creates_engine_from_registry_entry(monkeypatch):
    monkeypatch.setitem(ENGINE_SPECS, "constant", ConstantEngine.spec)
    assert isinstance(Judge("constant").engine, ConstantEngine)


def test_judge_rejects_model_option_with_engine_object():
    with pytest.raises(InputError, match="cannot be combined"):
        Judge(ConstantEngine(), nli_model="owner/name")
