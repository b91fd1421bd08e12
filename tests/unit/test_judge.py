from itertools import count, islice

import numpy as np
import pytest

from tests.fakes import FakeEngine, create_fake_judge
from xentail import InputError, Judge, Pair


@pytest.mark.parametrize(
    "invalid_pair", [("", "x"), ("x", None), "ab", ("a", "b", "c"), ("\ud800", "x")]
)
def test_judge_many_yields_verdicts_before_invalid_pair(invalid_pair):
    verdicts = create_fake_judge().judge_many([("A cat sleeps.", "A cat sleeps."), invalid_pair])
    assert next(verdicts).label == "entailment"
    with pytest.raises(InputError, match="pair 2: "):
        next(verdicts)


@pytest.mark.parametrize("options", [{"labels": 4}, {"min_confidence": 2}, {"text_lang": "x!"}])
def test_judge_rejects_invalid_options(options):
    with pytest.raises(InputError):
        Judge(**options)


def test_judge_swaps_languages_for_backward_direction():
    languages = []

    class RecordingEngine(FakeEngine):
        def score_pairs(self, pairs):
            languages.extend((pair.premise.language, pair.hypothesis.language) for pair in pairs)
            return super().score_pairs(pairs)

    engine = RecordingEngine(translation="unused")
    judge = create_fake_judge(engine, labels="direction", text_lang="ca", hypothesis_lang="nl")
    assert judge.judge("A black cat sleeps.", "A cat sleeps.").label == "forward"
    assert languages == [("ca", "nl"), ("nl", "ca")]


def test_judge_passes_short_pairs_to_engine_unchanged():
    pairs = [
        ("El gato duerme en el sofá.", "An animal is asleep."),
        ("It rained [1].  Dr. Lee left.\nShe was late.", "According to the text, she left."),
    ]
    judge = create_fake_judge()
    list(judge.judge_many(pairs))
    assert judge.engine.batches == [pairs]


def test_judge_many_consumes_pairs_lazily():
    pairs = ((f"There are {number} cats.", "There are cats.") for number in count(2))
    assert len(list(islice(create_fake_judge().judge_many(pairs), 3))) == 3


@pytest.mark.parametrize(
    "convert",
    [tuple, list, np.array, lambda texts: Pair(*texts)],
    ids=["tuple", "list", "array", "pair"],
)
def test_judge_many_accepts_pair_type(convert):
    (verdict,) = create_fake_judge().judge_many([convert(["A black cat sleeps.", "A cat sleeps."])])
    assert verdict.label == "entailment"
