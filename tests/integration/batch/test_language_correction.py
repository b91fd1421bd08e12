from dataclasses import replace

import pytest

from xentail import InputError, Judge, Pair
from xentail.batch import iterate_verdicts
from xentail.formats import Row
from xentail.training.table import extract_features

PREMISE = "We will go back to Brazil."
SPANISH = ["El gato duerme en el sofá.", "Los niños fueron a la escuela.", "Hoy hace mucho frío."]
MISDETECTED_SPANISH = "Volveremos a Brasil"
GERMAN = "Die Katze schläft auf dem Sofa."


class SpanishOnlyTranslator:
    """Makes the tests independent of which language pairs are installed."""

    def supports(self, source, target):
        return source == "es"

    def translate(self, sentences, source, target):
        return ["We will return to Brazil." for _ in sentences]


@pytest.fixture(params=["wordnet", "lexical"], scope="module")
def baseline_judge(request):
    return Judge(request.param, SpanishOnlyTranslator(), labels=2, cache=False)


def create_rows(*hypotheses):
    return [
        Row(str(n), f"line {n}", Pair(PREMISE, hypothesis))
        for n, hypothesis in enumerate(hypotheses, 1)
    ]


def test_iterate_verdicts_uses_majority_language_for_misdetected_row(baseline_judge):
    (_, verdict), *_ = iterate_verdicts(baseline_judge, create_rows(MISDETECTED_SPANISH, *SPANISH))
    explicit = baseline_judge.judge(PREMISE, MISDETECTED_SPANISH, hypothesis_lang="es")
    assert verdict == replace(explicit, reasons=(verdict.reasons[0], *explicit.reasons))
    assert "looks like Portuguese" in verdict.reasons[0]
    assert "read as Spanish" in verdict.reasons[0]
    table = extract_features(create_rows(MISDETECTED_SPANISH, *SPANISH), baseline_judge)
    assert table.values[0].tolist() == list(explicit.details["features"].values())


def test_iterate_verdicts_rejects_row_in_unsupported_language(baseline_judge):
    explicit = Row("5", "line 5", Pair(PREMISE, MISDETECTED_SPANISH, None, "pt"))
    input_rows = [*create_rows(*SPANISH, GERMAN), explicit]
    errors = [row.error for row, _ in iterate_verdicts(baseline_judge, input_rows)]
    assert errors[:3] == [None] * 3
    assert "xentail setup de" in errors[3]
    assert "xentail setup pt" in errors[4]
    with pytest.raises(InputError, match=r"^line 4: .*xentail setup de"):
        extract_features(input_rows, baseline_judge)


def test_iterate_verdicts_keeps_detection_without_majority_language(baseline_judge):
    (row, verdict), _ = iterate_verdicts(
        baseline_judge, create_rows(MISDETECTED_SPANISH, SPANISH[0])
    )
    assert verdict is None
    assert "hypothesis_lang" in row.error
