import pytest

from tests.fakes import FakeEngine, create_fake_judge
from xentail.corpus.proposing import propose
from xentail.datatypes import Pair
from xentail.formats import Row

ORIGINAL, TRANSLATION = "The shop is open.", "La tienda está abierta."


def propose_grade(engine, **fields):
    fields |= {"hypothesis_original": ORIGINAL, "hypothesis_original_lang": "en"}
    row = Row("1", "row 1", Pair("A text.", TRANSLATION, "en", "es"), fields=fields)
    [entry] = propose([row], create_fake_judge(engine))
    return entry.model_grade


@pytest.mark.parametrize(
    ("forward", "backward", "expected"),
    [(0.9, 0.85, "good"), (0.9, 0.6, "regular"), (0.6, 0.9, "regular"), (0.4, 0.9, "bad")],
)
def test_propose_grades_by_lower_entailment_probability(forward, backward, expected):
    scores = {
        (ORIGINAL, TRANSLATION): (forward, 1 - forward, 0),
        (TRANSLATION, ORIGINAL): (backward, 1 - backward, 0),
    }
    assert propose_grade(FakeEngine(scores)) == expected


def test_propose_grades_flagged_translation_as_bad():
    assert propose_grade(FakeEngine((1, 0, 0)), hypothesis_flags="cut_off") == "bad"
