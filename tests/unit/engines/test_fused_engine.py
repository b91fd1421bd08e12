"""Escalation, vetoes and counterfactuals of the fused engine, with fake cross-encoders."""

import numpy as np
import pytest

from tests.fakes import CONTRADICTION, ENTAILMENT, FakeCrossEncoder, create_fake_judge
from xentail.datatypes import PreparedPair, PreparedText, Segment, Translation
from xentail.engines.fused.analysis import PairKind, analyze_pair
from xentail.engines.fused.cascade import Cascade, StageSpec
from xentail.engines.fused.engine import FusedEngine
from xentail.engines.fused.features import count_columns
from xentail.engines.fused.model_spec import ModelSpec
from xentail.engines.fused.serialization import parse_cascade, read_default_model
from xentail.labels import Route

PREMISE = "the committee met in the town hall and approved the budget for the new hospital."
PRICES = "Adults pay 12 euros and children pay 7 euros."


def create_pair(premise, hypothesis, language="en"):
    return PreparedPair(PreparedText(premise, language), PreparedText(hypothesis, language))


def create_engine(*models, exit_threshold=0.8):
    """Return an engine whose stages each output the logits of their own model."""
    specs = {
        ModelSpec(f"model{index}", "fake/model", "0" * 40, 4, Route.DIRECT, "model"): model
        for index, model in enumerate(models)
    }
    stage_specs = [StageSpec(spec, exit_threshold, exit_threshold) for spec in specs]
    cascade = Cascade.from_plan(dict.fromkeys(PairKind, stage_specs))
    for stages in cascade.stages.values():
        for stage in stages:
            offset = count_columns(stage.models[:-1])
            stage.weights[offset : offset + 3] = np.eye(3)
    return FusedEngine(cascade, specs.get)


def create_default_engine():
    cascade = parse_cascade(read_default_model().parameters)
    return FusedEngine(cascade, lambda spec: FakeCrossEncoder(hidden_size=spec.hidden_size))


def test_cascade_escalates_only_pairs_below_exit_threshold():
    easy, hard = (PREMISE, "the committee met."), (PREMISE, "the mayor left.")
    first = FakeCrossEncoder({easy: ENTAILMENT, hard: (0.4, 0.3, 0.3)})
    second = FakeCrossEncoder(CONTRADICTION)
    predictions = create_engine(first, second).score_pairs([create_pair(*easy), create_pair(*hard)])
    assert [prediction.label for prediction in predictions] == ["entailment", "contradiction"]
    assert (first.scored_pairs, second.scored_pairs) == ([easy, hard], [hard])


@pytest.mark.parametrize(
    ("premise", "hypothesis", "expected"),
    [
        ("The ward has 40 beds.", "The ward has 40 beds.", "entailment"),
        ("The ward has 40 beds.", "The ward has 45 beds.", "contradiction"),
        ("The ward has beds.", "The ward has 45 beds.", "neutral"),
        ("Ilse Brandor wrote it.", "Ilse Brandur wrote it.", "neutral"),
    ],
    ids=["equal-quantity", "conflicting-quantity", "missing-quantity", "altered-name"],
)
def test_veto_overrides_model_if_check_fails(premise, hypothesis, expected):
    engine = create_engine(FakeCrossEncoder(ENTAILMENT))
    (prediction,) = engine.score_pairs([create_pair(premise, hypothesis)])
    assert prediction.label == expected
    assert sum(prediction.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("scores", "expected"), [(ENTAILMENT, "contradiction"), ((0.75, 0.2, 0.05), "entailment")]
)
def test_counterfactual_vetoes_only_above_margin(scores, expected):
    def score_pair(premise, hypothesis):
        return scores if "7" in hypothesis else (0.7, 0.2, 0.1)

    engine = create_engine(FakeCrossEncoder(score_pair))
    (prediction,) = engine.score_pairs([create_pair(PRICES, "Children pay 12 euros.")])
    assert prediction.label == expected
    assert ("misplaced" in prediction.details) == (expected == "contradiction")


@pytest.mark.parametrize(
    ("premise", "hypothesis", "expected"),
    [
        (PRICES, "Children pay 12 euros.", ["Children pay 7 euros."]),
        (
            "Solvane bought Miraco.",
            "Miraco bought Solvane.",
            ["Solvane bought Miraco."],
        ),
        ("Solvane merged with Miraco.", "Miraco merged with Solvane.", []),
        ("It is in [1, 10].", "It is in [1, 10].", []),
    ],
    ids=["quantity", "role-swap", "symmetric-relation", "list"],
)
def test_counterfactuals_replace_quantities_and_swap_roles(premise, hypothesis, expected):
    counterfactuals = analyze_pair(create_pair(premise, hypothesis)).preferred_input.counterfactuals
    assert [counterfactual.hypothesis for counterfactual in counterfactuals] == expected


def test_engine_runs_no_english_model_for_untranslated_pair():
    engine = create_default_engine()
    engine.score_pairs([create_pair("Die Katze schläft auf dem Sofa.", "Ein Tier schläft.", "de")])
    assert {spec.route for spec, model in engine.models.items() if model.scored_pairs} == {"direct"}


@pytest.mark.parametrize(
    ("translator", "expected"), [("apertium", ["Quilmes"]), ("opus", ["Silver", "Quilmes"])]
)
def test_missing_names_exclude_words_from_rule_based_translation(translator, expected):
    text, english = "Ella enseña en Plata y en Quilmes.", "She teaches in Silver and in Quilmes."
    translation = Translation(english, translator, (Segment(0, len(text), english),))
    pair = PreparedPair(PreparedText("She teaches.", "en"), PreparedText(text, "es", translation))
    (prediction,) = create_default_engine().score_pairs([pair])
    assert prediction.details["missing_names"] == expected


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("Dorvan Kelmar ran 12 km.", []),
        ("Dorvan Kelmar ran 21 km.", ["21 km"]),
        ("Dorvan Kelmer ran 12 km.", ["Kelmer"]),
        ("He ran 12 km [2].\n\nDorvan   Kelmar [1] ran\n21 km.", ["21 km"]),
    ],
    ids=["entailed", "quantity", "name", "second-sentence"],
)
@pytest.mark.parametrize("filler", ["", " The sky was clear." * 50], ids=["short", "retrieved"])
def test_verdict_spans_locate_vetoed_words(hypothesis, expected, filler):
    judge = create_fake_judge(
        create_engine(FakeCrossEncoder(ENTAILMENT)), text_lang="en", hypothesis_lang="en"
    )
    spans = judge.judge("Dorvan Kelmar ran 12 km." + filler, hypothesis).spans
    assert [hypothesis[span.start : span.end] for span in spans] == expected
    assert [span.text for span in spans] == expected
