import pytest

from tests.fakes import NEUTRAL, FakeEngine, create_fake_judge
from xentail import InputError, Pair
from xentail.config import JudgeConfig
from xentail.evaluation.comparison import apply_overrides, evaluate_systems, serialize_systems
from xentail.formats import Row


def test_apply_overrides_resets_model_options_with_engine():
    config = JudgeConfig(engine="direct", nli_model="a/b", translator="none")
    other_config = apply_overrides(config, ["Lexical"])
    assert other_config == JudgeConfig(engine="lexical", translator="none")


def test_apply_overrides_keeps_model_options_with_other_option():
    other_config = apply_overrides(JudgeConfig(engine="direct"), ["--text-lang=spa"])
    assert (other_config.engine, other_config.text_lang) == ("direct", "es")


def test_apply_overrides_rejects_repeated_option():
    with pytest.raises(InputError, match="engine is set twice"):
        apply_overrides(JudgeConfig(), ["direct", "lexical"])


def test_evaluate_systems_names_systems_by_differing_options():
    rows = [Row(1, "line 1", Pair("A black cat sleeps.", "A cat sleeps."), "entailment", {})]
    judges = [create_fake_judge(), create_fake_judge(FakeEngine(NEUTRAL), text_lang="en")]
    result = serialize_systems(evaluate_systems(judges, rows))
    comparison = result["comparison"]
    assert (result["name"], comparison["other"]["name"]) == ("fake", "fake (text_lang=en)")
    assert (comparison["difference"], comparison["only_first_right"]) == (1, 1)
