"""Tests of comparison operators and bounds."""

import pytest

from tests.quantity_matching import get_lowest_match_level
from xentail.datatypes import PreparedText
from xentail.engines.fused.analysis import analyze_pair
from xentail.text.quantities import (
    MatchLevel,
    find_quantities,
)

UPPER_BOUNDS = [
    ("en", "at most 80 characters"),
    ("en", "80 or fewer characters"),
    ("en", "80 characters or fewer"),
    ("en", "80 printable ASCII characters or fewer"),
    ("en", "80 characters, at most."),
    ("en", "80 characters (max)"),
    ("en", "a maximum of 80 characters"),
    ("en", "Max: 80"),
    ("en", "up to 80 characters"),
    ("en", "length <= 80"),
    ("en", "at most <b>80</b> characters"),
    ("en", "**80** or fewer"),
    ("es", "80 caracteres como máximo"),
    ("es", "hasta 80 caracteres"),
    ("pt", "80 caracteres no máximo"),
    ("gl", "80 caracteres como máximo"),
    ("it", "80 caratteri al massimo"),
    ("fr", "80 caractères au maximum"),
    ("fr", "80 caractères maximum"),
    ("de", "maximal 80 Zeichen"),
    ("de", "max. 80 Zeichen"),
    ("nl", "80 tekens of minder"),
    ("sv", "80 tecken eller färre"),
    ("pl", "80 znaków lub mniej"),
    ("ru", "80 символов или меньше"),
    ("tr", "80 karakter veya daha az"),
    ("ar", "80 حرفا أو أقل"),
    ("zh", "80个字符以内"),
    ("zh", "不得超过80个字符"),
    ("ja", "80文字以下"),
    ("ja", "最大80文字"),
    ("ko", "80자 이하"),
    ("vi", "80 ký tự trở xuống"),
]


LOWER_BOUNDS = [
    ("en", "at least 80 characters"),
    ("en", "80 characters at least"),
    ("en", "80+ characters"),
    ("en", "a minimum of 80 characters"),
    ("en", "80 and over"),
    ("en", "length ≥ 80"),
    ("es", "80 caracteres como mínimo"),
    ("es", "un mínimo de 80 caracteres"),
    ("pt", "80 caracteres no mínimo"),
    ("it", "80 caratteri o più"),
    ("fr", "80 caractères au moins"),
    ("de", "80 Zeichen oder mehr"),
    ("fi", "80 merkkiä tai enemmän"),
    ("uk", "80 символів або більше"),
    ("el", "80 χαρακτήρες τουλάχιστον"),
    ("he", "80 תווים או יותר"),
    ("hi", "80 या अधिक अक्षर"),
    ("id", "80 karakter atau lebih"),
    ("zh", "80个字符以上"),
    ("ja", "80文字以上"),
    ("ko", "80자 이상"),
]


@pytest.mark.parametrize(
    "text",
    [
        "<b>1978</b>",
        '<span class="year">1978</span>',
        "opened<a href='/history'>1978</a>",
        "<https://example.org> 1978",
        "<1978>",
        "opened -> 1978",
        "opened --> 1978",
        "opened => 1978",
        "opened >> 1978",
        "year <- 1978",
        "year << 1978",
        "> 1978 was the first season",
        "Notes\n> > 1978",
        "- > 1978",
        "Home > Archive > 1978",
        "C:\\> 1978",
        "1978+22",
        "1978 + rest",
    ],
)
def test_find_quantities_parses_no_bound_in_markup_or_arrows(text):
    (year,) = [quantity for quantity in find_quantities(text, "en") if quantity.value == 1978]
    assert year.polarity == 0


@pytest.mark.parametrize(
    ("text", "expected_kind"),
    [
        ("x > 5", "more"),
        ("x>5", "more"),
        (">5 kg", "more"),
        ("weight: > 5 kg", "more"),
        ("<td>>5 kg</td>", "more"),
        ("> weight > 5", "more"),
        ("x<y and z>5", "more"),
        ("x < 5", "less"),
        ("<5 kg", "less"),
        ("x <-5", "less"),
        ("x >= 5", "at_least"),
        ("温度<3度且湿度>5%", "more"),
        ("more than <em>5</em>", "more"),
    ],
)
def test_find_quantities_parses_bound_for_comparison_operator(text, expected_kind):
    assert find_quantities(text, "en")[-1].bound_kind == expected_kind


@pytest.mark.parametrize(("language", "text"), UPPER_BOUNDS + LOWER_BOUNDS)
def test_match_quantities_conflicts_only_with_opposite_bound(language, text):
    same, opposite = "at most 80", "at least 80"
    if (language, text) in LOWER_BOUNDS:
        same, opposite = opposite, same
    assert get_lowest_match_level(text, opposite, f"{language} en") == MatchLevel.CONFLICT
    assert get_lowest_match_level(opposite, text, f"en {language}") == MatchLevel.CONFLICT
    assert get_lowest_match_level(text, same, f"{language} en") >= MatchLevel.POSSIBLE
    assert get_lowest_match_level(same, text, f"en {language}") >= MatchLevel.POSSIBLE


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "In 2020 at least some shops closed"),
        ("en", "for 5 rooms at least 20 keys"),
        ("es", "en 3 días al menos veinte casos"),
        ("es", "80 más o menos"),
        ("en", "80 guests, at least on paper"),
    ],
)
def test_find_quantities_ignores_postfix_of_another_phrase(language, text):
    assert find_quantities(text, language)[0].polarity == 0


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages", "expected"),
    [
        ("at most 80 characters in 100 lines", "at least 80 characters", "en en", "CONFLICT"),
        ("at most 2 km", "mindestens 2000 m", "en de", "CONFLICT"),
        ("at least 8 and at most 80", "como mínimo 8 y como máximo 80", "en es", "SAME"),
        ("at least 8 and at most 80", "como máximo 8 y como mínimo 80", "en es", "CONFLICT"),
        ("must not exceed 80", "como máximo 80", "en es", "POSSIBLE"),
        ("a maximum of 400", "a maximum of 500", "en en", "CONFLICT"),
        ("until at least 2030", "al menos hasta 2030", "en es", "SAME"),
        ("to at least 30 m", "al menos hasta 30 m", "en es", "SAME"),
        ("aged 25", "18+", "en en", "IMPLIED"),
        ("aged 15", "18 or older", "en en", "CONFLICT"),
        ("guests aged 21 or older", "guests aged 18 or older", "en en", "POSSIBLE"),
        ("built in 2015 or later", "2015 o anterior", "en es", "CONFLICT"),
        ("at least 80", "до 80 символов", "en ru", "CONFLICT"),
        ("[1, 10]", "[5, 50]", "en en", "CONFLICT"),
        ("[5, 50]", "[5, 60]", "en en", "CONFLICT"),
        ("[5, 50]", "[5,50]", "en en", "SAME"),
        ("[1,10]", "[1,100]", "de de", "CONFLICT"),
        ("[-5, 5]", "[-5, 5]", "en es", "SAME"),
        ("[5, 9]", "[-5, 9]", "en es", "POSSIBLE"),
    ],
)
def test_match_quantities_returns_expected_level_for_bounds(text, hypothesis, languages, expected):
    assert get_lowest_match_level(text, hypothesis, languages) == MatchLevel[expected]


@pytest.mark.parametrize(
    ("text", "hypothesis", "is_unsupported"),
    [("500 seats", "300 sēdvietas", True), ("312 seats", "vairāk nekā 300 sēdvietas", False)],
)
def test_analyze_pair_rejects_replaced_round_number_without_bound_phrases(
    text, hypothesis, is_unsupported
):
    analysis = analyze_pair((PreparedText(text, "en"), PreparedText(hypothesis, "lv")))
    assert bool(analysis.unsupported_quantities) is is_unsupported
