import pytest

from xentail.verification.citations import remove_citations


@pytest.mark.parametrize(
    "claim",
    [
        "Set the gain to a value in [2, 8].",
        "The valid range is [1, 4].",
        "Scores fall in the interval [0, 1].",
        "Clamp it at [3, 75].",
        "The call returns [1, 2, 3].",
        "It assumes x = [2].",
        "Use the [1-5] range.",
        "The matrix is [[1, 2], [3, 4]].",
        "El valor debe estar en el rango [2, 8].",
        "Der Wert muss im Wertebereich [2, 8] liegen.",
        "Значение лежит в диапазоне [2, 8].",
        "取值范围是[2, 8]。",
        "値は [2, 8] の範囲です。",
    ],
)
def test_remove_citations_keeps_intervals_and_lists(claim):
    assert remove_citations(claim) == claim


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("The dam was built in 1962 [2].", "The dam was built in 1962."),
        ("The dam is old[1][3].", "The dam is old."),
        ("The dam is old [1, 2].", "The dam is old."),
        ("The dam is old. [2, 31]", "The dam is old."),
        ("The radar has a long range [4].", "The radar has a long range."),
        ("The gain lies in [2, 8] [3].", "The gain lies in [2, 8]."),
        ("大坝很旧[1,2]。", "大坝很旧。"),
    ],
)
def test_remove_citations_removes_marks_after_complete_statement(claim, expected):
    assert remove_citations(claim) == expected


def test_remove_citations_keeps_list_when_source_has_one_after_same_word():
    claim = "The kernel has strides [2, 4]."
    assert remove_citations(claim, "It uses strides [1, 2].") == claim
    assert remove_citations(claim, "It has strides.") == "The kernel has strides."
