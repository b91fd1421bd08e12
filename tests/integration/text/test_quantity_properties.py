"""Property tests of quantities, which are slow because they build many lexicons."""

import datetime
from itertools import pairwise

import pytest
from babel.dates import format_date
from babel.numbers import format_compact_decimal, format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from xentail.text.quantities import (
    MatchLevel,
    find_quantities,
    has_changed_numbers,
    match_quantities,
)

LANGUAGES = "ar bg de el en es fi fr hi hu id it ja ko nl pl pt ro ru sv th tr uk ur vi zh"
ANY_LANGUAGE = st.sampled_from(LANGUAGES.split())


@given(ANY_LANGUAGE, st.integers(0, 10**12), st.integers(0, 2))
def test_find_quantities_round_trips_cldr_decimal(language, digits, decimal_count):
    value = digits / 10**decimal_count
    (quantity,) = find_quantities(format_decimal(value, locale=language), language)
    assert quantity.value == pytest.approx(value)


@given(ANY_LANGUAGE, st.integers(11, 99), st.integers(3, 10))
def test_find_quantities_round_trips_cldr_compact_decimal(language, digits, power):
    value = digits * 10**power
    formatted = format_compact_decimal(
        value, format_type="long", locale=language, fraction_digits=3
    )
    assert find_quantities(formatted, language)[0].value == pytest.approx(value), formatted


@given(
    st.sampled_from(["de", "en", "es", "fr", "it", "ja", "pt", "ru", "tr", "zh"]),
    st.integers(0, 10**9),
)
def test_find_quantities_round_trips_cldr_spellout(language, value):
    formatted = RbnfEngine.for_language(language).format_number(value).text
    assert [quantity.value for quantity in find_quantities(formatted, language)] == [value], (
        formatted
    )


@given(ANY_LANGUAGE, st.dates(datetime.date(1800, 1, 1), datetime.date(2100, 1, 1)))
def test_find_quantities_round_trips_cldr_date(language, day):
    formatted = format_date(day, "long", locale=language)
    assert find_quantities(formatted, language)[0].dates == (day.timetuple()[:3],), formatted


FRAGMENTS = (
    "0|1|7|12|31|300|1998|0.0|1,250|٣|５|²|½|.|,|:|/|-|−|'|%|$|€|°|h|m|s|k|e|er|pm|million|mila|half|"
    "and|a|between|over|about|before|May|third|IV|万|年|月|点|半|两|以上|年代|años|de|hours|km|Uhr|"
    'e6|×10^|⁶|1/2|"|ft|minutes|令和|–|(|'
    "<|>|+|[|]|<b>|v|version |Ruby |3.10| point | out of | to |max|or less|twenty |"
    f"not| | | |\n|{'9' * 60}"
)
QUANTITY_TEXTS = st.lists(st.sampled_from(FRAGMENTS.split("|")), max_size=14).map("".join)


@settings(max_examples=400)
@given(
    QUANTITY_TEXTS | st.text(),
    QUANTITY_TEXTS,
    st.sampled_from(["en", "zh", "es", "de", "sw", "xx", None]),
)
def test_find_quantities_returns_ordered_self_matching_quantities(text, other_text, language):
    quantities = find_quantities(text, language)
    assert all(text[quantity.start : quantity.end] == quantity.text for quantity in quantities)
    assert all(a.end <= b.start for a, b in pairwise(quantities))
    assert all(match.level == MatchLevel.SAME for match in match_quantities(quantities, quantities))
    assert not has_changed_numbers(text, text, language, language)
    other_quantities = find_quantities(other_text, language)
    assert len(match_quantities(quantities, other_quantities)) == len(other_quantities)
