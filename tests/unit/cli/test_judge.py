import pytest

HYPOTHESIS = "The cat sleeps."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([" ", "x"], "is empty"), ([HYPOTHESIS, HYPOTHESIS, "--text-lang", "!!"], "!!")],
    ids=["empty-text", "invalid-language"],
)
def test_judge_rejects_invalid_input(run, arguments, message):
    result = run("judge", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_judge_prints_label_with_scores(run):
    lines = run("judge", "The black cat sleeps.", HYPOTHESIS).stdout.splitlines()
    assert lines[0] == "entailment (96%)"
    assert lines[1].split()[:3] == ["scores", "entailment", "96.0%,"]
