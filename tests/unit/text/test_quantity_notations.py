"""Tests of equal values in different notations."""

import pytest

from tests.quantity_matching import get_lowest_match_level
from xentail.datatypes import Pair
from xentail.text.quantities import (
    MatchLevel,
    find_quantities,
)
from xentail.text.quantities.mismatch import (
    find_unmatched_quantities,
    is_quantity_omitted,
)


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages"),
    [
        ("3.10 euros", "3.1 euros", "en en"),
        ("3.10 euros", "3,1 euros", "en es"),
        ("It costs 3.10", "Cuesta 3,1", "en es"),
        ("The ratio is 3.10", "The ratio is 3.1", "en en"),
        ("Smith paid 3.10 million", "Smith 3.1 million", "en en"),
        ("pH 7.40", "pH 7.4", "en en"),
        ("Python 3.10", "Python 3,10", "en de"),
        ("v2.10", "versión 2.10", "en es"),
        ("version 2.0", "Version 2", "en de"),
        ("Python 3.10 or later", "Python 3.10以降", "en ja"),
        ("two point five", "2,5", "en de"),
        ("dos coma veinticinco millones", "2.25 million", "es en"),
        ("three point one four", "drei Komma eins vier", "en de"),
        ("zero point zero five", "0.05", "en en"),
        ("百分之三点五", "3.5%", "zh en"),
        ("nineteen eighty-four", "1984", "en es"),
        ("nineteen oh five", "neunzehnhundertfünf", "en de"),
        ("May 1984", "nineteen eighty-four", "en en"),
    ],
)
def test_match_quantities_matches_equal_values(text, hypothesis, languages):
    assert get_lowest_match_level(text, hypothesis, languages) == MatchLevel.SAME


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("two point five", "five point two"),
        ("two point five litres", "five litres"),
        ("nineteen eighty-four", "eighty-four"),
        ("Python 3.9", "Python 3.10 or higher"),
        ("Python 3.10", "Python 3.1 or higher"),
    ],
)
def test_match_quantities_does_not_support_part_of_number(text, hypothesis):
    assert get_lowest_match_level(text, hypothesis, "en en") <= MatchLevel.MISSING


@pytest.mark.parametrize(
    ("text", "expected_values"),
    [("at one point five people left", [1, 5]), ("fifteen twenty-dollar bills", [15, 20])],
)
def test_find_quantities_keeps_adjacent_words_apart(text, expected_values):
    assert [quantity.value for quantity in find_quantities(text, "en")] == expected_values


@pytest.mark.parametrize(
    ("text", "language", "is_omitted"),
    [
        ("这座桥建于 70 年代。", "zh", False),
        ("这座桥建于 60 年代。", "zh", True),
        ("그 다리는 70년대에 지었다.", "ko", False),
        ("番号は16進数です。", "ja", False),
        ("编号是 16 进制的。", "zh", False),
        ("编号是 16。", "zh", True),
    ],
)
def test_is_quantity_omitted_accepts_decade_and_radix_in_east_asian_text(
    text, language, is_omitted
):
    english = "The bridge dates from the 1970s, and its number is hexadecimal."
    pair = Pair(english, text, text_lang="en", hypothesis_lang=language)
    quantities = find_unmatched_quantities(pair)
    assert any(is_quantity_omitted(quantity, pair) for quantity in quantities) == is_omitted
