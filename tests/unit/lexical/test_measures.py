from math import sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.lexical.measures import MEASURES, all_measures


@pytest.mark.parametrize(
    ("measure", "first", "second", "expected"),
    [
        ("cosine", "a a b c", "a b d e f", 2 / sqrt(3 * 5)),
        ("dice", "a a b c", "a b d e f", 2 * 2 / (3 + 5)),
        ("overlap", "a a b c", "a b d e f", 2 / 3),
        ("matching_coefficient", "a a b c", "a b d e f", 3 / 5),
        ("block", "a a b c", "a b d e f", 1 - (1 + 1 + 3) / (4 + 5)),
        ("euclidean", "a a a b", "a b d e f", 1 - sqrt(2**2 + 3) / sqrt(4**2 + 5**2)),
        # ##a #ab are shared; abc bc# c## and ab# b## are not.
        ("q_grams", "abc", "ab", 1 - (3 + 2) / (5 + 4)),
        ("levenshtein", "kitten", "sitting", 1 - 3 / 7),
        ("jaro", "martha", "marhta", (6 / 6 + 6 / 6 + 5 / 6) / 3),
        ("jaro", "dixon", "dicksonx", (4 / 5 + 4 / 8 + 4 / 4) / 3),
        ("needleman_wunsch", "abcd", "abxd", 1 - 1 / (2 * 4)),
        ("needleman_wunsch", "abcdef", "abdef", 1 - 2 / (2 * 6)),
        ("needleman_wunsch", "xabc", "abc", 1 - 1 / (2 * 4)),
        ("needleman_wunsch", "abcx", "abc", 1 - 2 / (2 * 4)),
        ("smith_waterman", "abcd", "xxabycdxx", (4 - 0.5) / 4),
        ("smith_waterman", "abc", "xyz", 0),
        ("smith_waterman", "año𠀀", "un año𠀀", 1),
        # cat: exact. bad: against pat, three similar or equal letters.
        ("monge_elkan", "cat bad", "cat pat", (1 + (3 + 5 + 3) / (5 * 3)) / 2),
        ("monge_elkan", "chskwz", "chsxxkwz", (6 * 5 - 5 - 1) / (5 * 6)),
        ("monge_elkan", "sжs", "sяs", (5 - 3 + 5) / (5 * 3)),
        ("monge_elkan", "жя", "жяю", 1),
    ],
)
def test_measure_returns_expected_value(measure, first, second, expected):
    assert MEASURES[measure](first, second) == pytest.approx(expected)


TOKENS = st.text(st.characters(exclude_categories=["Z", "C"]), min_size=1, max_size=6)
STRINGS = st.lists(TOKENS, min_size=1, max_size=4).map(" ".join)


@given(STRINGS, STRINGS)
def test_all_measures_returns_twelve_values_in_unit_interval(first, second):
    assert list(all_measures(first, first).values()) == pytest.approx([1] * 12)
    assert all(-1e-9 <= value <= 1 + 1e-9 for value in all_measures(first, second).values())
    assert sum(all_measures(first, "").values()) == 0
