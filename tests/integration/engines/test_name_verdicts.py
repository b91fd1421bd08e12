import pytest

from xentail import check


@pytest.mark.parametrize(
    ("text", "hypothesis", "name"),
    [
        ("Ilse Brandor wrote the report.", "Ilse Brandur escribió el informe.", "Brandur"),
        ("The prize went to Oskar Tolvik.", "Der Preis ging an Oskar Talvik.", "Talvik"),
        ("The firm hired Petra Lindqvast.", "The firm hired Petra Lindqvist.", "Lindqvist"),
    ],
)
def test_judge_rejects_entailment_for_altered_name(judge, text, hypothesis, name):
    verdict = judge.judge(text, hypothesis)
    assert verdict.label != "entailment"
    assert name in verdict.details["missing_names"]


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Ilse Brandor wrote the report.", "Ilse Brandor escribió el informe."),
        ("Ilse Brandor wrote the report.", "Ильзе Брандор написала доклад."),
        ("She flew from London to Japan.", "Elle a pris l'avion de Londres au Japon."),
        ("The prize went to Oskar Tolvik.", "Nagroda trafiła do Oskara Tolvika."),
    ],
)
def test_judge_accepts_entailment_for_translated_name(judge, text, hypothesis):
    assert judge.judge(text, hypothesis).label == "entailment"


@pytest.mark.parametrize(
    ("claim", "is_supported"),
    [
        ("La dosis debe estar en el intervalo [1, 10].", True),
        ("The dose has to be in the interval [1, 10] [2].", True),
        ("The dose has to be in the interval [3, 9].", False),
        ("La dosis debe estar en el intervalo [4, 60].", False),
    ],
)
def test_check_compares_interval_values(judge, claim, is_supported):
    result = check(["The dose has to be in the interval [1, 10]."], claim, judge=judge)
    assert result.supported == is_supported
