import pytest

from xentail import InputError
from xentail.formats import convert_label, infer_label_set
from xentail.formats.labels import parse_labels

ENTAILMENT, NEUTRAL, CONTRADICTION, NO_ENTAILMENT = (
    "entailment",
    "neutral",
    "contradiction",
    "no_entailment",
)


@pytest.mark.parametrize(
    "expected",
    [
        {"YES": ENTAILMENT, "NO": NO_ENTAILMENT},
        {"YES": ENTAILMENT, "NO": CONTRADICTION, "UNKNOWN": NEUTRAL},
        {"TRUE": ENTAILMENT, "false": NO_ENTAILMENT},
        {
            "ENTAILMENT": ENTAILMENT,
            "NONENTAILMENT": NO_ENTAILMENT,
            "NO ENTAILMENT": NO_ENTAILMENT,
            "not_entailment": NO_ENTAILMENT,
        },
        {
            " Entailment ": ENTAILMENT,
            "UNKNOWN": NEUTRAL,
            "CONTRADICTION": CONTRADICTION,
            "-": None,
            "": None,
        },
        {"e": ENTAILMENT, "n": NEUTRAL, "c": CONTRADICTION},
        {"Y": ENTAILMENT, "N": NO_ENTAILMENT},
        {"entails": ENTAILMENT, "neutral": NO_ENTAILMENT},
        {"SUPPORTS": ENTAILMENT, "REFUTES": CONTRADICTION, "NOT ENOUGH INFO": NEUTRAL},
        {
            "supported": ENTAILMENT,
            "partially_supported": NO_ENTAILMENT,
            "Not Supported": NO_ENTAILMENT,
        },
        {"Entailment": ENTAILMENT, "None": NO_ENTAILMENT},
        {"Entailment": "forward", "Paraphrase": "bidirectional", "None": NO_ENTAILMENT},
        {"forward": "forward", "backward": "backward", "bidirectional": "bidirectional"},
    ],
)
def test_parse_labels_maps_corpus_spellings(expected):
    assert parse_labels(expected) == expected


def test_parse_labels_applies_label_order():
    assert parse_labels(["0", "2.0", "-1", "3"], (ENTAILMENT, NEUTRAL, CONTRADICTION)) == {
        "0": ENTAILMENT,
        "2.0": CONTRADICTION,
        "-1": None,
    }
    assert parse_labels(["Sí", "2"], ("sí=entailment", "2=neutral")) == {
        "Sí": ENTAILMENT,
        "2": NEUTRAL,
    }
    with pytest.raises(InputError, match="'entailmnet'"):
        parse_labels(["0"], ("entailmnet",))


def test_parse_labels_keeps_explicit_mapping():
    assert parse_labels(["NO", "UNKNOWN"], ("NO=no_entailment",)) == {
        "NO": NO_ENTAILMENT,
        "UNKNOWN": NEUTRAL,
    }


def test_label_set_is_inferred_and_converted():
    assert infer_label_set([ENTAILMENT, CONTRADICTION, None]) == "3"
    assert (
        infer_label_set([ENTAILMENT, NO_ENTAILMENT])
        == infer_label_set([NO_ENTAILMENT])
        == infer_label_set([NEUTRAL, NO_ENTAILMENT])
        == "2"
    )
    assert infer_label_set(["forward", NO_ENTAILMENT]) == "direction"
    assert [convert_label(label, 2) for label in (ENTAILMENT, NEUTRAL, "forward", "backward")] == [
        ENTAILMENT,
        NO_ENTAILMENT,
        ENTAILMENT,
        NO_ENTAILMENT,
    ]
    with pytest.raises(InputError, match="no_entailment"):
        convert_label(NO_ENTAILMENT, 3)
