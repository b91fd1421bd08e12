from dataclasses import replace

import numpy as np
import pytest

from xentail import Judge
from xentail.datatypes import PreparedPair, PreparedText
from xentail.engines.fused.analysis import analyze_pair
from xentail.engines.fused.cascade import CascadeThresholds, StageSpec
from xentail.engines.fused.serialization import parse_cascade, read_default_model
from xentail.errors import InputError
from xentail.formats.model_file import write_model


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("312 came.", "More than 300 came.", ("300 came.", "300 came.")),
        ("312 came.", "Between 300 and 400 came.", ("300 came.", "300 came.")),
        ("It is 5 km.", "It is 5,000 metres.", ("It is 5,000 metres.", "It is 5,000 metres.")),
        ("40 came.", "Forty came.", ("40 came.", "40 came.")),
        ("14 and 9 came.", "14 and over 5 came.", ("14 and 5 came.", "14 and 5 came.")),
        ("312 came.", "More than 400 came.", ("312 came.", "More than 400 came.")),
        ("Monday to Friday", "Tuesday", ("Monday to Friday, Tuesday included", "Tuesday")),
        ("Monday and Friday", "Tuesday", ("Monday and Friday", "Tuesday")),
    ],
)
def test_normalized_pair_unifies_compatible_quantities(text, hypothesis, expected):
    assert (
        analyze_pair(
            PreparedPair(PreparedText(text, "en"), PreparedText(hypothesis, "en"))
        ).preferred_input.normalized_pair
        == expected
    )


def test_analyze_pair_allows_implicit_small_count():
    pair = PreparedPair(
        PreparedText("Ana, Luis and Marta came.", "en"),
        PreparedText("Three people came.", "en"),
    )
    assert analyze_pair(pair).unsupported_quantities == []


@pytest.mark.parametrize(
    ("text", "implied", "missing"),
    [
        ("Backups run daily.", "every 24 hours", "every 48 hours"),
        ("Se paga cada trimestre.", "every three months", "every three weeks"),
        ("Die Preise wurden halbiert.", "by 50%", "50 prices"),
        ("Les ventes ont doublé.", "by 100%", "by 300%"),
        ("Most voters agreed.", "more than 50%", "more than 40%"),
        ("La spedizione è gratuita.", "$0", "$1.50"),
        ("It closes on Christmas Eve.", "on 24 December", "on 25 December"),
    ],
)
def test_analyze_pair_matches_quantity_implied_by_word(text, implied, missing):
    assert not analyze_pair(
        PreparedPair(PreparedText(text, None), PreparedText(implied, "en"))
    ).unsupported_quantities
    assert analyze_pair(
        PreparedPair(PreparedText(text, None), PreparedText(missing, "en"))
    ).unsupported_quantities


def test_analyze_pair_matches_number_inside_word():
    assert not analyze_pair(
        PreparedPair(PreparedText("die dreijährige Garantie", "de"), PreparedText("3 years", "en"))
    ).unsupported_quantities
    assert not analyze_pair(
        PreparedPair(PreparedText("una treintena", "es"), PreparedText("about 30", "en"))
    ).unsupported_quantities
    assert analyze_pair(
        PreparedPair(PreparedText("several houses", "en"), PreparedText("7 houses", "en"))
    ).unsupported_quantities


def test_analyze_pair_prefers_explicit_quantity_to_implied():
    assert analyze_pair(
        PreparedPair(
            PreparedText("All flats cost 80% more.", "en"), PreparedText("100% more", "en")
        )
    ).unsupported_quantities


STAGES, MODELS = (read_default_model().parameters[key] for key in ("stages", "models"))


def replace_stages(**stages):
    return {"stages": STAGES | stages}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"feature_names": ["constant"]}, "other features"),
        (replace_stages(translated=[{"model": "broad", "weights": ["1", "x"]}]), "not numeric"),
        (replace_stages(translated=[{"model": "other", "weights": []}]), r"translated\[0\].model"),
        (replace_stages(untranslated=STAGES["english"]), r"untranslated\[1\].model is 'large'"),
        (replace_stages(english=[]), "stages.english must be a non-empty list"),
        ({"two_way_odds": 0}, "expected a positive number"),
        ({"thresholds": None}, "thresholds.short_pair_length is missing"),
        ({"models": [MODELS[0] | {"revision": "main"}]}, "expected a commit hash"),
        ({"models": [MODELS[0] | {"repo_id": "../model"}]}, "expected 'owner/name'"),
        ({"models": [MODELS[0] | {"adapter": "../other"}]}, "not installed"),
        ({"models": [MODELS[0], MODELS[0]]}, "repeats"),
    ],
)
def test_judge_rejects_invalid_model_file(tmp_path, change, message):
    model = read_default_model()
    write_model(tmp_path / "m.json", replace(model, parameters=model.parameters | change))
    with pytest.raises(InputError, match=message):
        Judge(model=tmp_path / "m.json")


@pytest.mark.parametrize(
    ("text", "hypothesis", "scores", "two_way", "expected"),
    [
        ("It rains a lot here.", "It is wet.", [0.75, 0.2, 0.05], False, False),
        ("It rains a lot here.", "It is wet.", [0.05, 0.6, 0.35], False, True),
        ("It rains a lot here.", "It is wet.", [0.05, 0.6, 0.35], True, False),
        ("It rains. " * 30, "It is wet.", [0.05, 0.6, 0.35], False, False),
        ("It rains. " * 30, "It is wet.", [0.35, 0.6, 0.05], False, True),
        ("It rains. " * 50, "It is wet.", [0.35, 0.6, 0.05], False, False),
        ("It rains.", "It pours.", [0.35, 0.6, 0.05], False, False),
        (
            "The old hotel by the lake has 40 beds.",
            "It has 41 beds.",
            [0.5, 0.25, 0.25],
            True,
            False,
        ),
    ],
    ids=[
        "confident",
        "uncertain",
        "two-way-confident",
        "long-rejected",
        "long-uncertain",
        "over-max-length",
        "similar-lengths",
        "two-way-vetoed",
    ],
)
def test_should_escalate_applies_exit_threshold(text, hypothesis, scores, two_way, expected):
    analysis = analyze_pair(PreparedPair(PreparedText(text, "en"), PreparedText(hypothesis, "en")))
    cascade = parse_cascade(read_default_model().parameters)
    stage = StageSpec(cascade.model_specs[0], exit_threshold=0.7, strict_exit_threshold=0.9)
    assert cascade.should_escalate(stage, analysis, np.array(scores), two_way) == expected


@pytest.mark.parametrize(("entailment", "expected"), [(0.15, True), (0.8, False)])
def test_should_escalate_applies_strict_threshold_to_rejected_paraphrase(entailment, expected):
    sides = PreparedText("It rains.", "en"), PreparedText("It pours.", "en")
    thresholds = CascadeThresholds(paraphrase_length_similarity=0.7, max_escalation_similarity=1)
    cascade = replace(parse_cascade(read_default_model().parameters), thresholds=thresholds)
    stage = StageSpec(cascade.model_specs[0], exit_threshold=0.7, strict_exit_threshold=0.9)
    scores = np.array([entailment, 0.95 - entailment, 0.05])
    analysis = analyze_pair(PreparedPair(*sides))
    assert cascade.should_escalate(stage, analysis, scores, two_way=False) == expected


@pytest.mark.parametrize("two_way", [False, True])
def test_should_escalate_applies_min_threshold_only_to_two_way_scores(two_way):
    analysis = analyze_pair(
        PreparedPair(PreparedText("Hi, all of you.", "en"), PreparedText("Hi.", "en"))
    )
    cascade = parse_cascade(read_default_model().parameters)
    stage = StageSpec(cascade.model_specs[0], 0.55, min_two_way_threshold=0.7)
    assert cascade.should_escalate(stage, analysis, np.array([0.6, 0.2, 0.2]), two_way) == two_way
