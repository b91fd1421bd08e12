import pytest

from xentail.datatypes import Prediction
from xentail.labels import select_label


def create_prediction(entailment, *reasons):
    remainder = (1 - entailment) / 2
    scores = {"entailment": entailment, "neutral": remainder, "contradiction": remainder}
    return Prediction(scores, "direct", reasons)


def test_to_two_way_merges_neutral_and_contradiction():
    assert select_label(create_prediction(0.4).scores) == "entailment"
    assert create_prediction(0.4).to_two_way().scores == pytest.approx(
        {"entailment": 0.4, "no_entailment": 0.6}
    )


def test_to_direction_multiplies_probabilities_and_keeps_reasons():
    prediction = create_prediction(0.9, "One.").to_direction(create_prediction(0.2, "Two."))
    assert list(prediction.scores.values()) == pytest.approx(
        [0.9 * 0.2, 0.9 * 0.8, 0.1 * 0.2, 0.1 * 0.8]
    )
    assert select_label(prediction.scores) == "forward"
    assert prediction.reasons == ("One.", "The other way: Two.")
