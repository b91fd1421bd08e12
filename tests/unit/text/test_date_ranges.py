"""Tests of ranges of months, weekdays, dates and times."""

import calendar

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.engines.fused.normalization import normalize_quantities
from xentail.text.quantities import (
    MatchLevel,
    find_enclosing_range,
    find_quantities,
    match_quantities,
)


def is_enclosed(language, text, point):
    (target,) = find_quantities(point, "en")
    return bool(find_enclosing_range(target, find_quantities(text, language)))


def get_lowest_level(premise, hypothesis):
    matches = match_quantities(find_quantities(premise, "en"), find_quantities(hypothesis, "en"))
    return min(match.level for match in matches)


@pytest.mark.parametrize(
    ("language", "text", "point"),
    [
        ("en", "between May and September", "July"),
        ("en", "between the months of May and September", "July"),
        ("en", "between early May and late September", "July"),
        ("en", "between 3 May and 9 September 2020", "July"),
        ("es", "entre mayo y septiembre", "July"),
        ("es", "entre el 2 de mayo y el 9 de septiembre", "July"),
        ("pt", "entre os meses de maio e setembro", "July"),
        ("it", "tra maggio e settembre", "July"),
        ("fr", "entre mai et septembre", "July"),
        ("de", "zwischen dem 3. Mai und dem 9. September", "July"),
        ("nl", "tussen mei en september", "July"),
        ("ca", "entre maig i setembre", "July"),
        ("gl", "entre maio e setembro", "July"),
        ("ro", "între mai și septembrie", "July"),
        ("ru", "между маем и сентябрём", "July"),
        ("uk", "між травнем і вереснем", "July"),
        ("bg", "между май и септември", "July"),
        ("pl", "między majem a wrześniem", "July"),
        ("cs", "mezi květnem a zářím", "July"),
        ("el", "μεταξύ Μαΐου και Σεπτεμβρίου", "July"),
        ("el", "από τον Μάιο έως τον Σεπτέμβριο", "July"),
        ("sv", "mellan maj och september", "July"),
        ("da", "mellem maj og september", "July"),
        ("no", "mellom mai og september", "July"),
        ("fi", "toukokuun ja syyskuun välillä", "July"),
        ("fi", "toukokuusta syyskuuhun", "July"),
        ("hu", "május és szeptember között", "July"),
        ("hu", "májustól szeptemberig", "July"),
        ("tr", "Mayıs ile Eylül ayları arasında", "July"),
        ("ar", "بين مايو وسبتمبر", "July"),
        ("fa", "بین مه و سپتامبر", "July"),
        ("he", "בין מאי לספטמבר", "July"),
        ("he", "ממאי עד ספטמבר", "July"),
        ("hi", "मई और सितंबर के बीच", "July"),
        ("ur", "مئی اور ستمبر کے درمیان", "July"),
        ("zh", "5月和9月之间", "July"),
        ("zh", "五月到九月", "July"),
        ("ja", "5月と9月の間", "July"),
        ("ko", "5월과 9월 사이", "July"),
        ("vi", "giữa tháng 5 và tháng 9", "July"),
        ("th", "ระหว่างเดือนพฤษภาคมและกันยายน", "July"),
        ("id", "antara bulan Mei dan September", "July"),
        ("sw", "kati ya Mei na Septemba", "July"),
        ("en", "between Monday and Friday", "Wednesday"),
        ("en", "Mon–Fri", "Wednesday"),
        ("de", "Mo.-Fr.", "Wednesday"),
        ("de", "Mo-Fr", "Wednesday"),
        ("es", "entre el lunes y el viernes", "Wednesday"),
        ("pt", "de segunda-feira a sexta-feira", "Wednesday"),
        ("fr", "du lundi au vendredi", "Wednesday"),
        ("it", "dal lunedì al venerdì", "Wednesday"),
        ("ru", "с понедельника по пятницу", "Wednesday"),
        ("uk", "з понеділка по суботу", "Wednesday"),
        ("uk", "з понеділка по п'ятницю", "Wednesday"),
        ("pl", "od poniedziałku do piątku", "Wednesday"),
        ("cs", "od pondělí do pátku", "Wednesday"),
        ("el", "από Δευτέρα έως Παρασκευή", "Wednesday"),
        ("fi", "maanantaista perjantaihin", "Wednesday"),
        ("hu", "hétfőtől péntekig", "Wednesday"),
        ("tr", "Pazartesiden Cumaya", "Wednesday"),
        ("zh", "周一至周五", "Wednesday"),
        ("ja", "月曜日から金曜日まで", "Wednesday"),
        ("ko", "월요일부터 금요일까지", "Wednesday"),
        ("ar", "من الاثنين إلى الجمعة", "Wednesday"),
        ("en", "between 9 am and 5 pm", "11:30 am"),
        ("en", "between 9 and 5 pm", "11:30 am"),
        ("en", "9-5 pm", "11:30 am"),
        ("en", "from 9:00 to 17:00", "11:30 am"),
        ("en", "9:0-22:30", "11:30 am"),
        ("en", "10:30-21:0", "11:30 am"),
        ("de", "von 9 bis 17 Uhr", "11:30 am"),
        ("de", "zwischen 9 und 17 Uhr", "11:30 am"),
        ("es", "entre las 9:00 y las 17:00", "11:30 am"),
        ("it", "dalle 9 alle 17", "11:30 am"),
        ("fr", "entre 9h30 et 17h00", "11:30 am"),
        ("fr", "de 9 h à 17 h", "11:30 am"),
        ("ru", "с 9:00 до 17:00", "11:30 am"),
        ("ja", "9時から17時まで", "11:30 am"),
        ("zh", "上午9点到下午5点", "11:30 am"),
        ("en", "between 3 and 10 May", "5 May"),
        ("en", "between May 3 and 10", "5 May"),
        ("de", "zwischen dem 3. und 10. Mai", "5 May"),
        ("es", "entre el 3 y el 10 de mayo", "5 May"),
        ("en", "between the beginning of May and the end of September", "July"),
        ("en", "from mid-May until mid-September", "July"),
        ("en", "between April & September", "July"),
        ("en", "Flights are often delayed between April and September", "July"),
        ("es", "desde principios de mayo hasta mediados de septiembre", "July"),
        ("de", "zwischen Anfang Mai und Ende September", "July"),
        ("de", "von Mitte Mai bis Ende September", "July"),
        ("fr", "de la mi-avril à la fin d'octobre", "July"),
        ("it", "da metà maggio a fine settembre", "July"),
        ("ru", "с начала мая до конца сентября", "July"),
    ],
)
def test_find_enclosing_range_contains_inner_point(language, text, point):
    assert is_enclosed(language, text, point)


@pytest.mark.parametrize(
    ("language", "text", "point"),
    [
        ("en", "between May and September", "October"),
        ("en", "flights between cities in May and September", "July"),
        ("en", "choose between Monday and Friday", "Wednesday"),
        ("en", "between 3 teams at 5 pm", "4 pm"),
        ("en", "between 9 pm and 6 am", "11 am"),
        ("en", "from 2 to 5 pm", "11 am"),
        ("de", "von 9 bis 17 Uhr", "10 pm"),
        ("es", "en mayo y septiembre", "July"),
        ("zh", "5月和9月", "July"),
    ],
)
def test_find_enclosing_range_excludes_other_point(language, text, point):
    assert not is_enclosed(language, text, point)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("from May to July", "from_to"), ("between May and July", "between"), ("May and July", None)],
)
def test_find_quantities_records_range_style(text, expected):
    assert [month.range_style for month in find_quantities(text, "en")] == [expected] * 2


@given(st.permutations(range(1, 13)))
def test_find_enclosing_range_follows_month_order_across_new_year(months):
    start, end, month = months[:3]
    text = f"between {calendar.month_name[start]} and {calendar.month_name[end]}"
    expected = (month - start) % 12 < (end - start) % 12
    assert is_enclosed("en", text, calendar.month_name[month]) is expected


@pytest.mark.parametrize(
    ("premise", "hypothesis", "expected"),
    [
        ("in July", "between May and September", "POSSIBLE"),
        ("on Wednesday", "between Monday and Friday", "POSSIBLE"),
        ("at 10:15", "between 9 and 11 am", "POSSIBLE"),
        ("in December", "between May and September", "CONFLICT"),
        ("between April and September", "on 4 July 2024", "MISSING"),
        ("between April and September 2023", "on 4 July 2024", "CONFLICT"),
        ("from May to August", "between May and September", "CONFLICT"),
        ("9:0-22:30", "9 am to 10:30 pm", "SAME"),
        ("9:0-22:30", "9 am to 11:30 pm", "CONFLICT"),
        ("from 9:00 to 17:00", "from 9 pm to 5 pm", "CONFLICT"),
        ("Mon-Sat", "six days", "POSSIBLE"),
        ("Mon-Sat", "seven days", "MISSING"),
    ],
)
def test_match_quantities_compares_range_with_premise(premise, hypothesis, expected):
    assert get_lowest_level(premise, hypothesis) == MatchLevel[expected]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "She sat in the sun."),
        ("pl", "Oni mają psa."),
        ("ru", "охрана среды"),
        ("en", "May cause burns."),
    ],
)
def test_find_quantities_ignores_calendar_homograph(language, text):
    assert find_quantities(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "claim", "is_inside"),
    [
        ("en", "from May to September", "July", True),
        ("en", "open May–Sep.", "July", True),
        ("en", "Nov-Mar", "January", True),
        ("de", "Okt. bis Apr.", "July", False),
        ("de", "Okt. bis Apr.", "January", True),
        ("en", "May–September", "on 3 May", True),
        ("en", "from May to September", "October", False),
        ("en", "November through March", "January", True),
        ("en", "November through March", "July", False),
        ("en", "November 2019 to March 2020", "January 2020", True),
        ("en", "November 2019 to March 2020", "January 2019", False),
        ("en", "May 2019 to September 2021", "October 2020", True),
        ("en", "from 20 May to 3 June", "10 May", False),
        ("en", "in May and September", "July", False),
        ("en", "postponed from May to September", "July", False),
        ("de", "von Mai bis September verschoben", "July", False),
        ("de", "von Oktober bis April", "February", True),
        ("es", "desde el 2 de mayo hasta el 9 de septiembre", "July", True),
        ("fr", "de mai jusqu'en septembre", "July", True),
        ("ru", "с мая по сентябрь", "July", True),
        ("tr", "Mayıs'tan Eylül'e kadar", "July", True),
        ("zh", "5月至9月", "July", True),
        ("ja", "5月から9月まで", "July", True),
        ("ko", "5월부터 9월까지", "July", True),
        ("en", "Friday to Monday", "Sunday", True),
        ("en", "Friday to Monday", "Wednesday", False),
    ],
)
def test_find_enclosing_range_contains_only_inner_dates(language, text, claim, is_inside):
    (target,) = find_quantities(claim, "en")
    assert bool(find_enclosing_range(target, find_quantities(text, language))) is is_inside


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("in June and July", "May to September, June, July included"),
        ("from June to August", "May to September"),
        ("in October", "May to September"),
    ],
)
def test_normalize_quantities_lists_only_single_months_inside_range(hypothesis, expected):
    text = "May to September"
    premise_quantities = find_quantities(text, "en")
    matches = match_quantities(premise_quantities, find_quantities(hypothesis, "en"))
    assert normalize_quantities(text, hypothesis, premise_quantities, matches)[0] == expected
