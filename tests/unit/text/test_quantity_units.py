"""Tests of regional units and ratios."""

import pytest

from tests.quantity_matching import get_lowest_match_level
from xentail.text.quantities import (
    MatchLevel,
)


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("2 tons", "4,000 pounds", "IMPLIED"),
        ("2 tons", "2,000 kg", "IMPLIED"),
        ("10 gallons", "45.5 litres", "IMPLIED"),
        ("10 gallons", "37.9 litres", "IMPLIED"),
        ("10 tons", "11 tons", "CONFLICT"),
        ("2 tonnes", "4,000 pounds", "CONFLICT"),
    ],
)
def test_match_quantities_converts_each_regional_unit(text, hypothesis, expected):
    assert get_lowest_match_level(text, hypothesis, "en en") == MatchLevel[expected]


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages", "expected"),
    [
        ("three out of five", "60%", "en en", "SAME"),
        ("dos de cada tres", "67%", "es en", "IMPLIED"),
        ("drei von vier", "more than 70%", "de en", "IMPLIED"),
        ("three out of five", "60 voters", "en en", "CONFLICT"),
    ],
)
def test_match_quantities_parses_ratio_as_percentage(text, hypothesis, languages, expected):
    assert get_lowest_match_level(text, hypothesis, languages) == MatchLevel[expected]
