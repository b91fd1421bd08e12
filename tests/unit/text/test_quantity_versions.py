"""Tests of version numbers and other identifiers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.quantity_matching import get_lowest_match_level
from xentail.datatypes import Pair
from xentail.text.quantities import (
    MatchLevel,
    has_changed_numbers,
)
from xentail.text.quantities.mismatch import (
    find_differing_quantities,
)


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages"),
    [
        ("It needs Python 3.10.", "Necesita Python 3.1.", "en es"),
        ("Python 3.10", "Python 3,1", "en de"),
        ("python3.10", "Python 3.1", "en en"),
        ("Node.js 18.10", "Node.js 18.1", "en fr"),
        ("iOS 17.10", "iOS 17.1", "en ja"),
        ("numpy>=1.20", "numpy>=1.2", "en en"),
        ("fixed in 2.10", "fixed in 2.1", "en en"),
        ("v2.10", "v2.1", "en en"),
        ("v2.10", "la versión 2.1", "en es"),
        ("the version is 2.10", "the version is 2.1", "en en"),
        ("version 1.100", "Version 1.1", "en de"),
        ("version 10.11.12", "version 11.10.12", "en en"),
        ("1.2.10", "1.2.1", "en en"),
        ("see section 4.10", "см. раздел 4.1", "en ru"),
        ("第4.10节", "第4.1节", "zh zh"),
        ("§ 4.10", "§ 4.1", "de de"),
        ("Python 3.9+", "Python 3.10+", "en en"),
        ("Python 3.10 or later", "Python 3.10 o anterior", "en es"),
        ("v3.10 or earlier", "v3.10以降", "en ja"),
        ("not on Python 3.10", "not on Python 3.1", "en en"),
        ("parcel 123456789012", "paquete 123456789013", "en es"),
    ],
)
def test_match_quantities_conflicts_for_different_identifiers(text, hypothesis, languages):
    assert get_lowest_match_level(text, hypothesis, languages) == MatchLevel.CONFLICT
    assert (
        get_lowest_match_level(hypothesis, text, " ".join(reversed(languages.split())))
        == MatchLevel.CONFLICT
    )


@given(st.integers(0, 30), st.integers(0, 99), st.integers(0, 99))
def test_match_quantities_matches_versions_only_if_equal(major, premise_minor, hypothesis_minor):
    level = get_lowest_match_level(
        f"Ruby {major}.{premise_minor}", f"Ruby {major}.{hypothesis_minor}", "en de"
    )
    assert level == (MatchLevel.SAME if premise_minor == hypothesis_minor else MatchLevel.CONFLICT)


def test_has_changed_numbers_detects_truncated_version():
    assert has_changed_numbers("Necesita Python 3.10.", "It needs Python 3.1.", "es")
    assert not has_changed_numbers("Cuesta 3,10 euros.", "It costs 3.1 euros.", "es")


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        (
            "Python 3.10 or later",
            "Python 3.1 o posterior",
            (["3.10 or later"], ["3.1 o posterior"]),
        ),
        ("at most 80 lines", "80 o más líneas", (["at most 80"], ["80 o más"])),
        ("at most 80 lines", "80 líneas como máximo", ([], [])),
    ],
)
def test_find_differing_quantities_quotes_versions_and_bounds(text, hypothesis, expected):
    english = Pair(hypothesis, text, text_lang="es", hypothesis_lang="en")
    spanish = Pair(text, hypothesis, text_lang="en", hypothesis_lang="es")
    assert find_differing_quantities(english, spanish) == expected
