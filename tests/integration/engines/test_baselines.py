import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xentail import Judge
from xentail.datatypes import PreparedText, Segment, Translation
from xentail.engines.baselines.engine import get_default_model_path
from xentail.errors import InputError
from xentail.formats.model_file import read_model, write_model
from xentail.labels import LabelSet

PREMISE = "Mary Smith bought a red automobile in Paris."
ENTAILED = "Mary Smith bought a red car in Paris."
UNRELATED = "The Senate rejected the budget on Tuesday."
ENGLISH = {"text_lang": "en", "hypothesis_lang": "en"}


@pytest.fixture(params=["wordnet", "lexical"], scope="module")
def engine(request):
    return request.param


@pytest.mark.parametrize("labels", ["2", "3"])
def test_default_model_separates_entailed_from_unrelated(engine, labels):
    entailed, unrelated = Judge(engine, labels=labels).judge_many(
        [(PREMISE, ENTAILED), (PREMISE, UNRELATED)]
    )
    assert (entailed.label, unrelated.label) == LabelSet(labels).labels[:2]
    assert tuple(entailed.scores) == LabelSet(labels).labels
    assert sum(entailed.scores.values()) == pytest.approx(1)


def test_judge_translates_both_sides(engine):
    judge = Judge(engine, "apertium", labels=2, cache=False)
    verdict = judge.judge(
        "Il gatto nero mangia il pesce.",
        "El gato negro come el pescado.",
        text_lang="it",
        hypothesis_lang="es",
    )
    assert set(verdict.translations) == {"text", "hypothesis"}
    assert verdict.label == "entailment"
    assert "cat" in " ".join(verdict.reasons)


def test_judge_rejects_untranslated_side(engine):
    with pytest.raises(InputError, match=r"reads only English.*xentail setup de"):
        Judge(engine, "none").judge(PREMISE, "Die Katze schläft auf dem Sofa.")


def test_score_pairs_rejects_empty_translation_and_reports_flags(engine):
    def score_translation(english, flag):
        translation = Translation(english, "given", (Segment(0, 15, english, (flag,)),))
        return Judge(engine).engine.score_pairs(
            [(PreparedText(PREMISE, "en"), PreparedText("El gato duerme.", "es", translation))]
        )

    with pytest.raises(InputError, match="is empty"):
        score_translation(".", "empty")
    assert "failed quality checks: cut off" in score_translation("The", "cut_off")[0].reasons[0]


def test_judge_accepts_english_misdetected_because_of_names(engine):
    verdict = Judge(engine, "none").judge(
        "Deutsche Telekom sold the firm.",
        "Deutsche Telekom sold it.",
        text_lang="en",
        hypothesis_lang="de",
    )
    assert "hypothesis was scored as English" in verdict.reasons[0]


def test_wordnet_engine_explains_alignment(run):
    output = run("judge", PREMISE, ENTAILED, "--engine", "wordnet").stdout
    assert "car (car.n.01) = automobile (car.n.01) 1.00" in output
    details = Judge("wordnet").judge(PREMISE, ENTAILED).details
    assert all(f"{name} {value:.3f}" in output for name, value in details["features"].items())
    max_word_count = max(map(len, details["words"].values()))
    total = sum(link["score"] for link in details["alignments"]["resnik"])
    assert details["features"]["resnik"] == pytest.approx(total / max_word_count)


def test_lexical_engine_explains_matches(run):
    output = run("judge", f"{PREMISE} She loves it.", ENTAILED, "--engine", "lexical").stdout
    assert "She = Mary Smith" in output
    assert "red car = red automobile" in output
    assert "named_entity 1.000" in output


def test_scores_are_invariant_to_batching_and_threads(engine):
    judge = Judge(engine, **ENGLISH)
    pairs = [(PREMISE, ENTAILED), (UNRELATED, PREMISE), (ENTAILED, "It is."), ("?", "!")] * 2
    with ThreadPoolExecutor(4) as pool:
        single_verdicts = list(pool.map(lambda pair: judge.judge(*pair), pairs))
    for single, batched in zip(single_verdicts, judge.judge_many(pairs), strict=True):
        assert single.scores == pytest.approx(batched.scores)


FRAGMENTS = ["he", "it", "herself", "its", "and", "John", "saw", "dogs", ",", "\n", "\0", "é", "東"]
UNUSUAL_TEXT = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=12).map(" ".join)


@settings(max_examples=40)
@given(UNUSUAL_TEXT.filter(str.strip), UNUSUAL_TEXT.filter(str.strip))
def test_verdict_is_json_serializable_for_any_text(engine, text, hypothesis):
    verdict = Judge(engine, **ENGLISH).judge(text, hypothesis)
    assert json.loads(json.dumps(verdict.to_dict(), allow_nan=False))["label"] == verdict.label


@pytest.mark.parametrize("lengths", [(200_001, 1), (10_001, 10_000)], ids=["one_side", "product"])
def test_extract_features_rejects_pair_above_length_limit(engine, lengths):
    text, hypothesis = (PreparedText("a" * length, "en") for length in lengths)
    with pytest.raises(InputError, match="too long"):
        Judge(engine).engine.extract_features([(text, hypothesis)])


def test_two_way_model_rejects_three_way_label_set(engine):
    with pytest.raises(InputError, match="two-way model: set labels to 2"):
        Judge(model=get_default_model_path(engine, 2))
    assert (
        Judge(model=get_default_model_path(engine, 3), labels=2).judge(PREMISE, PREMISE).label
        == "entailment"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": list("abcdefgh")}, "unknown wordnet feature"),
        ({"biases": []}, "parameters.biases has shape"),
        ({"classifier": "os"}, "parameters.classifier"),
        ({"weights": [[1.7e308] * 6 + [-1.7e308] * 2]}, "too large"),
    ],
    ids=["unknown_feature", "wrong_shape", "unknown_classifier", "overflow"],
)
def test_invalid_model_error_names_file_and_parameter(tmp_path, change, message):
    model = read_model(get_default_model_path("wordnet", 2))
    write_model(tmp_path / "m.json", replace(model, parameters=model.parameters | change))
    with pytest.raises(InputError, match=rf"m\.json.*{message}"):
        Judge(model=tmp_path / "m.json", labels=2).judge(PREMISE, ENTAILED)


FILLER = [
    "Heavy rain flooded several villages along the river during the night.",
    "The central bank left interest rates unchanged for a third month.",
    "Engineers finished repairs on the northern railway line ahead of schedule.",
    "A local choir won the regional competition with a programme of folk songs.",
    "Fishing boats stayed in the harbour because of strong winds.",
    "The university opened a laboratory for research on solar panels.",
]


def test_judge_selects_passage_when_premise_exceeds_training_length():
    premise = " ".join([*FILLER[:3], PREMISE, *FILLER[3:]])
    entailed, unrelated = Judge("wordnet", labels=2, **ENGLISH).judge_many(
        [(premise, ENTAILED), (premise, UNRELATED)]
    )
    assert (entailed.label, entailed.evidence[0].text) == ("entailment", PREMISE)
    assert unrelated.label == "no_entailment"


@pytest.mark.parametrize(("max_length", "selects_passage"), [(60, True), (700, False)])
def test_judge_uses_max_premise_length_from_model_file(tmp_path, max_length, selects_passage):
    model = read_model(get_default_model_path("wordnet", 2))
    parameters = model.parameters | {"max_premise_length": max_length}
    write_model(tmp_path / "m.json", replace(model, parameters=parameters))
    judge = Judge(model=tmp_path / "m.json", labels=2, **ENGLISH)
    assert bool(judge.judge(f"{PREMISE} {FILLER[0]}", ENTAILED).evidence) == selects_passage
