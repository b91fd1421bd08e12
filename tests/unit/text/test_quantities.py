import pytest

from xentail.text.quantities import (
    Date,
    MatchLevel,
    find_quantities,
    has_changed_numbers,
    match_quantities,
)


def get_single_quantity(text, language):
    (quantity,) = [
        candidate for candidate in find_quantities(text, language) if candidate.is_certain
    ]
    return quantity


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [
        ("en", "1,250", 1250),
        ("de", "1.250", 1250),
        ("de", "1,250", 1.25),
        ("de", "1’250.50", 1250.5),
        ("fr", "1 250,5", 1250.5),
        ("it", "10,000", 10_000),
        ("it", "3.4", 3.4),
        ("hi", "१२,३४,५६७", 1_234_567),
        ("ar", "٢٬٣٤٠٫٥", 2340.5),
        ("th", "๒๔๐", 240),
        ("ja", "１２５万", 1_250_000),
        ("zh", "4万8千", 48_000),
        ("zh", "三千五百万", 35e6),
        ("zh", "一百零五", 105),
        ("ko", "3만 5천", 35_000),
        ("en", "3.4 billion", 3.4e9),
        ("de", "3,4 Billionen", 3.4e12),
        ("de", "2,6 Mrd.", 2.6e9),
        ("es", "2,6 mil millones", 2.6e9),
        ("es", "un millón y medio", 1.5e6),
        ("pt", "3 bilhões", 3e9),
        ("it", "60mila", 60_000),
        ("it", "duemilatrecento", 2300),
        ("en", "half a million", 5e5),
        ("en", "two hundred and five thousand", 205_000),
        ("en", "two dozen", 24),
        ("en", "$4.5m", 4.5e6),
        ("en", "35 lakh", 3.5e6),
        ("fr", "quatre-vingt-six", 86),
        ("ru", "двухсот тысячах", 2e5),
        ("sw", "milioni 3", 3e6),
        ("en", "-12 °C", -12),
        ("es", "5 grados bajo cero", -5),
    ],
)
def test_find_quantities_parses_localized_number(language, text, value):
    assert get_single_quantity(text, language).value == pytest.approx(value)


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        ("en", "3 million 20 years ago", [3e6, 20]),
        ("en", "one thousand and two thousand", [1000, 2000]),
        ("en", "pages 10-20", [10, 20]),
        ("fr", "25 cents", [25]),
        ("it", "10 centri", [10]),
    ],
)
def test_find_quantities_separates_adjacent_numbers(language, text, values):
    assert [
        quantity.value for quantity in find_quantities(text, language) if quantity.is_certain
    ] == values


@pytest.mark.parametrize(
    ("language", "text", "date"),
    [
        ("en", "on November 5th, 1962", Date(1962, 11, 5)),
        ("en", "on the 3rd of Sept. 2001", Date(2001, 9, 3)),
        ("es", "el 5 de noviembre de 1962", Date(1962, 11, 5)),
        ("fr", "le 1er mai", Date(None, 5, 1)),
        ("de", "am 05.11.1962", Date(1962, 11, 5)),
        ("ru", "в мае 2004 года", Date(2004, 5)),
        ("zh", "一九九八年", Date(1998)),
        ("ko", "2004년 6월 17일", Date(2004, 6, 17)),
        ("th", "17 มิถุนายน 2547", Date(2004, 6, 17)),
        ("en", "2024-09-30", Date(2024, 9, 30)),
    ],
)
def test_find_quantities_parses_date(language, text, date):
    assert get_single_quantity(text, language).dates[0] == date


def get_lowest_match_level(text, hypothesis, languages):
    premise_quantities, hypothesis_quantities = map(
        find_quantities, (text, hypothesis), languages.split(), strict=True
    )
    return min(match.level for match in match_quantities(premise_quantities, hypothesis_quantities))


@pytest.mark.parametrize(
    ("text", "hypothesis", "languages", "expected"),
    [
        ("48,000", "4.8万", "en zh", "SAME"),
        ("48,000", "48万", "en zh", "CONFLICT"),
        ("1,250 g", "1,250 g", "en de", "CONFLICT"),
        ("1,250", "1,250", "en es", "SAME"),  # as Mexico writes it
        ("312", "more than 300", "it en", "IMPLIED"),
        ("312", "más de 1.500", "en es", "CONFLICT"),
        ("312", "300人以上", "en ja", "IMPLIED"),
        ("312", "300'den fazla", "en tr", "IMPLIED"),
        ("312", "tra 300 e 400", "en it", "IMPLIED"),
        ("412", "tra 300 e 400", "en it", "CONFLICT"),
        ("10 to 20", "between 10 and 20", "en en", "POSSIBLE"),
        ("ab 18 Jahren", "over 18", "de en", "POSSIBLE"),
        ("312", "at least 312", "en en", "IMPLIED"),
        ("312", "more than 312", "en en", "CONFLICT"),
        ("more than 500", "more than 400", "en en", "IMPLIED"),
        ("more than 500", "more than 600", "en en", "MISSING"),
        ("more than 500", "fewer than 500", "en en", "CONFLICT"),
        ("orders over $50", "orders over $30", "en en", "POSSIBLE"),
        ("выросла до 400", "выросла до 500", "ru ru", "CONFLICT"),
        ("in 1998", "more than 300", "en en", "MISSING"),
        ("19,870", "unos 20.000", "en es", "IMPLIED"),
        ("4.187.000", "4.2 million", "de en", "IMPLIED"),
        ("4.2 million", "4,187,000", "en en", "MISSING"),
        ("312", "300", "en en", "ROUGH"),
        ("port 8080", "port 8000", "en en", "ROUGH"),
        ("49,6%", "about half", "it en", "IMPLIED"),
        ("5 km", "5.000 metros", "en es", "IMPLIED"),
        ("5 km", "3.1 miles", "en en", "IMPLIED"),
        ("5 km", "5 miles", "en en", "CONFLICT"),
        ("500 mg", "0,5 g", "en de", "IMPLIED"),
        ("100 °C", "212 °F", "en en", "IMPLIED"),
        ("1 hour 30 minutes", "90 minuti", "en it", "IMPLIED"),
        ("€45", "45 dollars", "en en", "CONFLICT"),
        ("3 to 5 million", "3 Millionen", "en de", "SAME"),
        ("450m", "450 millions de dollars", "en fr", "POSSIBLE"),
        ("14 and 9", "23", "en en", "POSSIBLE"),
        ("ten crates of 24 jars", "240 Gläser", "en de", "POSSIBLE"),
        ("1.084 pacientes, y la mitad", "542 patients", "es en", "POSSIBLE"),
        ("20% of 450 pupils", "90 pupils", "en en", "POSSIBLE"),
        ("ten crates of 24 jars", "250 jars", "en en", "CONFLICT"),
        ("un intervistato su cinque", "20%", "it en", "POSSIBLE"),
        ("from 2003 to 2011", "im Jahr 2007", "en de", "POSSIBLE"),
        ("from 2003 to 2011", "im Jahr 2012", "en de", "CONFLICT"),
        ("(1841–1904)", "in 1850", "en en", "CONFLICT"),
        ("zwischen 30 und 50 Bäume", "at least 45 trees", "de en", "MISSING"),
        ("tres cuartas partes", "75%", "es en", "IMPLIED"),
        ("住民の七割", "70%", "ja en", "IMPLIED"),
        ("dura un'ora e mezza", "90 minutes", "it en", "IMPLIED"),
        ("一九五二年十一月二十三日", "23 November 1952", "zh en", "SAME"),
        ("一九五二年九月", "October 1952", "zh en", "CONFLICT"),
        ("58 metres", "خمسة وثمانين مترا", "en ar", "CONFLICT"),
        ("900 seats", "not 2,000 seats", "en en", "POSSIBLE"),
        ("3 April 1998", "nel 1998", "en it", "SAME"),
        ("3 April 1998", "le 4 mars 1998", "en fr", "CONFLICT"),
        ("in 1998", "im April 1998", "en de", "MISSING"),
        ("April 4-10, 2005", "10 avril", "en fr", "SAME"),
        ("in 1962", "in the 1960s", "en en", "IMPLIED"),
        ("in 1987", "negli anni '80", "en it", "IMPLIED"),
        ("on 9 August 1974", "negli anni Settanta", "en it", "IMPLIED"),
        ("in 2004", "prima del 2000", "en it", "CONFLICT"),
        ("um 14:30 Uhr", "at 2:30 pm", "de en", "SAME"),
        ("um 14:30 Uhr", "at 2:30 am", "de en", "CONFLICT"),
        ("um halb neun", "at 8:30 a.m.", "de en", "SAME"),
        ("um halb sieben", "at half past seven", "de en", "CONFLICT"),
        ("om half een", "at 12:30", "nl en", "SAME"),
        ("at a quarter to twelve a.m.", "um 11:45", "en de", "SAME"),
        ("at 20:45", "a las nueve menos cuarto de la noche", "en es", "SAME"),
        ("at 1:30 pm", "a la una y media", "en es", "SAME"),
        ("at 8:00", "alle otto e mezza", "en it", "CONFLICT"),
        ("at 8:15", "à huit heures et quart", "en fr", "SAME"),
        ("it fell by a quarter to nine", "at 8:45", "en en", "MISSING"),
        ("from 2 p.m. until 3:30 p.m.", "noventa minutos", "en es", "POSSIBLE"),
        ("from 2 p.m. until 3:30 p.m.", "ochenta minutos", "en es", "MISSING"),
        ("on Monday, and two days later", "le mercredi", "en fr", "POSSIBLE"),
        ("on Monday, and two days later", "le jeudi", "en fr", "CONFLICT"),
        ("du mardi au samedi", "on Thursday", "fr en", "POSSIBLE"),
        ("du mardi au samedi", "on Monday", "fr en", "CONFLICT"),
        ("from November to March", "en enero", "en es", "POSSIBLE"),
        ("from 3 to 9 May 2020", "el 5 de mayo", "en es", "POSSIBLE"),
        ("from 3 to 9 May 2020", "el 5 de mayo de 2021", "en es", "CONFLICT"),
        ("from 3 to 9 May 2020", "el 10 de mayo", "en es", "CONFLICT"),
        ("two weeks", "quince días", "en es", "POSSIBLE"),
        ("14 days", "quince días", "en es", "CONFLICT"),
        ("a fortnight", "14 días", "en es", "IMPLIED"),
        ("$0.75", "75 centavos", "en es", "IMPLIED"),
        ("50 euros", "50 centimes", "en fr", "CONFLICT"),
        ("3 tonnellate", "3,000 kg", "it en", "IMPLIED"),
        ("version 2.4.1", "versión 2.4.7", "en es", "CONFLICT"),
        ("the A350", "el A330", "en es", "CONFLICT"),
        ("90 minutes", "1 hora y 30 minutos", "en es", "IMPLIED"),
        ("80 minutes", "1 hora y 30 minutos", "en es", "CONFLICT"),
        ("1h 45m", "105 Minuten", "en de", "IMPLIED"),
        ("1h45", "105 minutes", "fr en", "POSSIBLE"),
        ("£2.50", "2 pounds 50 pence", "en en", "SAME"),
        ("12 € 50", "€12.50", "fr en", "SAME"),
        ("1 m 80", "1.80 m", "fr en", "SAME"),
        ("5'11\"", "1,80 m", "en es", "IMPLIED"),
        ("5 feet 11 inches", "5'10\"", "en en", "CONFLICT"),
        ("carreras de 800 m y de 5 km", "races of 5 km and 800 m", "es en", "POSSIBLE"),
        ("races of 5 km and 800 m", "800 metros", "en es", "SAME"),
        ("on Mondays and on Friday", "montags", "en de", "SAME"),
        ("1914–18", "1918", "en es", "SAME"),
        ("1999/00", "2000", "en es", "SAME"),
        ("2005-07", "2007", "en es", "CONFLICT"),
        ("令和5年", "2023", "ja en", "SAME"),
        ("nell'Ottocento", "19th century", "it en", "POSSIBLE"),
        (".5 mg", "0,5 mg", "en es", "SAME"),
        (".5 mg", "5 mg", "en es", "CONFLICT"),
        ("1 1/2 litres", "1,5 litros", "en es", "SAME"),
        ("2½ km", "2,5 km", "en de", "SAME"),
        ("1.5 × 10⁶ km", "1,5 millones de km", "en es", "SAME"),
        ("2.5e-3", "0,0025", "en de", "SAME"),
        ("25 basis points", "0,25 Prozentpunkte", "en de", "IMPLIED"),
        ("0800 123 456", "0800123456", "en es", "POSSIBLE"),
        ("0800 123 456", "0800123465", "en es", "CONFLICT"),
        ("1 GiB", "1024 MiB", "en es", "IMPLIED"),
        ("2 GB", "2048 MB", "en de", "IMPLIED"),
        ("2 GB", "2000 MB", "en de", "IMPLIED"),
        ("2 GB", "2300 MB", "en de", "CONFLICT"),
    ],
)
def test_match_quantities_returns_expected_level(text, hypothesis, languages, expected):
    assert get_lowest_match_level(text, hypothesis, languages) == MatchLevel[expected]


def test_find_quantities_merges_only_decreasing_units():
    quantities = find_quantities("2 hours 1 minute 9 seconds, 45 seconds, 3 minutes", "en")
    assert [quantity.text for quantity in quantities] == [
        "2 hours 1 minute 9 seconds",
        "45 seconds",
        "3 minutes",
    ]


def test_find_quantities_marks_round_number_uncertain_without_bound_phrases():
    quantities = find_quantities("vairāk nekā 300, proti 312", "lv")
    assert [(quantity.value, quantity.is_certain) for quantity in quantities] == [
        (300, False),
        (312, True),
    ]


def test_find_quantities_detects_language_by_default():
    assert get_single_quantity("El coro tiene más de 60 miembros.", None).bound.kind == "more"


@pytest.mark.parametrize(
    ("source", "translation", "language", "changed"),
    [
        ("Mide 1.250 metros.", "It measures 1,250 metres.", "es", False),
        ("Misura 1.250 metri.", "It measures 1.250 metres.", "it", False),
        ("Sono 12.", "There are twelve.", "it", False),
        ("26亿美元", "2.6 billion dollars", "zh", False),
        ("negli anni '90", "in the 1990s", "it", False),
        ("le XXIe siècle", "the 21st century", "fr", False),
        ("um 15 Uhr", "at 3 pm", "de", False),
        ("Mide 1.250 metros.", "It measures 1,520 metres.", "es", True),
        ("3,4 Billionen Euro", "3.4 billion euros", "de", True),
        ("Vinieron 40 personas.", "People came.", "es", True),
        ("Vino gente.", "40 people came.", "es", True),
        ("más de 300", "more than 312", "es", True),
        ("am 22. Juni 2004", "on 22 July 2004", "de", True),
        ("0,5 mg", "5.0 mg", "it", True),
    ],
)
def test_has_changed_numbers_flags_only_altered_quantities(source, translation, language, changed):
    assert has_changed_numbers(source, translation, language, "en") is changed
