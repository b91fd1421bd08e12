import numpy as np
import pytest

from xentail.verification.sentence_types import SentenceType, SentenceTypeModel


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [
        ({"refusal": 0.6, "statement": 0.4}, "statement"),
        ({"refusal": 0.45, "offer": 0.3, "statement": 0.25}, "refusal"),
        ({"anaphoric": 0.6, "statement": 0.4}, "statement"),
        ({"anaphoric": 0.9, "statement": 0.1}, "anaphoric"),
    ],
    ids=["below-threshold", "summed-non-claims", "low-confidence-anaphor", "clear-anaphor"],
)
def test_predict_type_prefers_statement_when_uncertain(probabilities, expected):
    types = list(SentenceType)
    model = SentenceTypeModel(types, np.eye(len(types)), np.zeros(len(types)), 0.7, {})
    logits = np.log([probabilities.get(name, 1e-9) for name in types])
    assert model.predict_type(logits) == expected
