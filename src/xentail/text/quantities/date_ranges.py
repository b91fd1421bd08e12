"""Ranges of dates, weekdays and times that include everything between their endpoints."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

from xentail.text.quantities.quantity import MINUTES_PER_DAY, Date, Quantity, RangeStyle

_MAX_CONNECTOR_LENGTH = 32
_MAX_CONTEXT_LENGTH = 80
# These patterns are matched in every language, because the detected language of a short text is
# unreliable. The first is the text between the endpoints, where "and" needs "between".
RANGE_CONNECTOR = re.compile(
    r"[-‐‑–—~～〜]|(?:up )?(?:to|until|till)|through(?: to)?|thru|(?:fino |fins )?(?:a|ad|al|alla)"
    r"|hasta(?: el)?|até(?: [ao])?|ao|à|au|jusqu['’](?:à|au|en)|bis(?: zum| einschließlich)?"
    r"|t/m|tot(?: en met)?|til|până (?:în|la)|do|až(?: do)?|по|до"
    r"|(?:έως|μέχρι)(?: τ(?:ον|ην|ις|η|ο))?|至|到|から|부터|에서"
    r"|إلى|الى|حتى|تا|עד|से|سے|ถึง|đến|tới|sampai|hingga|hadi|mpaka|['’][dt][ae]n"
    r"|a las?|hasta las?|às|alle",
    re.IGNORECASE,
)
# The part of a month, directly before an endpoint: "mid-", "the end of", "finales de", "Anfang".
_MONTH_PART = re.compile(
    r"\b(?:(?:the|el|l[ae]|il|o|het) |l['’])?"
    r"(?:early|mid|late|start|beginning|middle|end|principios?|comienzos?|mediados|final(?:es)?"
    r"|fin(?:s|es?)?|início|meados|fim|inizio|metà|début|mi|milieu|anfang|mitte|ende|begin|midden"
    r"|half|eind|начал[аоу]м?|середин(?:ы|у|ой)|кон(?:ца|ец|цом)|początku|połowy|końca)"
    r"(?: (?:of|de|di|van))?[ -]*(?:d['’])?\Z",
    re.IGNORECASE,
)
# Finnish, Hungarian and Turkish mark a range by case alone: "hétfőtől péntekig".
_ABLATIVE_ENDING = re.compile(r"(?:st[aä]|t[óő]l|[dt][ae]n)\Z")
_BETWEEN_PREFIX = re.compile(
    r"(?:\b(?:between|entre|tra|fra|zwischen|tussen|între|mellan|mellem|mellom|(?:po)?między|mezi"
    r"|между|між|μεταξύ|و?بين|بین|בין|giữa|(?:di)?antara|kati ya)|ระหว่าง)"
    # Articles, and nouns such as "the months of".
    r"(?:[ '’-]+(?:the|of|e?l|l[aeo]s?|i?l|i|[ao]s?|de[mnrl]?|di|d|months|hours"
    r"|meses|mesi|mois|monaten|maanden|días|dias|ore|orele|lunile|kl\.?|klockan|godziną|bulan|pukul"
    r"|hari|tanggal|mwezi|saa|شهري|الساعة|ساعت|ماه|ngày)){0,4}[ '’-]*(?:เดือน|เวลา)? ?\Z",
    re.IGNORECASE,
)
_BETWEEN_POSTFIX = re.compile(
    r" ?(?:(?:ayları|günleri|tarihleri|saatleri) )?"
    r"(?:aras[ıi]|között|välillä|välisenä|के बीच|کے درمیان|之间|之間|の間|사이)"
)
# Hebrew and Arabic join the conjunction to the next word, so the gap may be empty.
_BETWEEN_GAP = re.compile(
    r"(?:(?:and|&|y|e|ed|et|und|en|i|[șş]i|a|och|og|ja|és|ile|ve|và|dan|na|и|і|й|та|και|و|ל|और|اور"
    r"|[和与與と과와]|และ|ถึง)(?:[ '’-][\w '’.-]*|เดือน)?)?",
    re.IGNORECASE,
)
# Stems of words for which the endpoints are alternatives.
_CHOICE = re.compile(
    r"\b(?:cho(?:o?se|ice)|decide|eleg[ií]|elij|escog|escolh|scegl|scelt|chois|choix|wähl|kiez"
    r"|wyb[io]|выб[еио]р)|选择|選擇|選択|選[んべぶ]",
    re.IGNORECASE,
)
# Stems of words for which "from" and "to" give an old date and a new one.
_RESCHEDULING = re.compile(
    r"\b(?:postpon|reschedul|moved|moves?\b|moving|shift(?:ed|s)|delay|defer|pushe[ds]|chang|switch"
    r"|brought forward|put (?:back|off)|slip"
    r"|aplaz|pospu?[oes]|posterg|retras|traslad|adelant|cambi|movi[óod]|reprogram|pas[óa]\b"
    r"|adia|adio|transferi|mud[oa]|remarca|ajorn|rinvi|rimand|posticip|spost|slitt|anticipat"
    r"|reporté|repouss|décal|déplac|avancé|verschob|verschieb|verleg|vertag|vorgezog|vorverleg"
    r"|uitgestel|verplaats|verschov|flytt|framflytt|udsk[uy]|udsat|utsat|amân|mutat"
    r"|przełoż|przenies|przenió|przesun|přesun|odlož|перен[ео]|отлож|відкла|отлаг|αναβ|μετατ"
    r"|ertelen|ditunda|diundur|hoãn|dời|ahirish)"
    r"|推迟|推遲|延期|延后|改期|提前|変更|延び|연기|변경|미뤄|تأجيل|أجل|تأجل|تعویق|נדח|स्थगित|ملتوی|เลื่อน",
    re.IGNORECASE,
)
_SENTENCE_BOUNDARY = re.compile(r"[。;\n]|(?<!\d)[.!?]\s")
_LEADING_NUMBER = re.compile(r"\d+")


def mark_date_ranges(quantities: Sequence[Quantity], text: str) -> list[Quantity]:
    """Return `quantities` with `range_role` set on the endpoints of each range."""
    result = list(quantities)
    for index, (start, end) in enumerate(pairwise(quantities)):
        is_time_range = end.kind == "time" and (start.kind == "time" or _is_bare_hour(start))
        has_endpoint_kinds = (
            is_time_range
            or start.kind == end.kind == "weekday"
            or (_get_date(start) and _get_date(end))
        )
        if (
            has_endpoint_kinds
            and result[index].range_role is None
            and (style := _get_range_style(text, start, end))
            and not _are_alternatives(text, start, end, style)
        ):
            endpoints = _resolve_hours(start, end) if is_time_range else (start, end)
            result[index] = replace(endpoints[0], range_role="start", range_style=style)
            result[index + 1] = replace(endpoints[1], range_role="end", range_style=style)
    return result


def find_ranges(quantities: Sequence[Quantity]) -> list[tuple[Quantity, Quantity]]:
    """Return the endpoints of each range that `mark_date_ranges` marked in `quantities`."""
    return [(start, end) for start, end in pairwise(quantities) if start.range_role == "start"]


def find_enclosing_range(
    target: Quantity, quantities: Sequence[Quantity]
) -> tuple[Quantity, Quantity] | None:
    """Return the endpoints of the first range in `quantities` that contains `target`."""
    years = {date.year for quantity in quantities for date in quantity.dates}
    for start, end in find_ranges(quantities):
        if target.kind == start.kind == "weekday":
            offset, length = ((day.values[0] - start.values[0]) % 7 for day in (target, end))
            if 0 < offset < length:
                return start, end
        elif target.kind == start.kind == "time":
            # Different opening hours are not an event during them.
            if not target.range_role and _contains_time(start, end, target):
                return start, end
        elif (date := _get_date(target)) and start.dates:
            start_date, end_date = start.dates[0], end.dates[0]
            has_year = start_date.year or end_date.year or date.year in {None, *years}
            if has_year and _contains_date(start_date, end_date, date):
                return start, end
    return None


def is_in_undated_range(target: Quantity, quantities: Sequence[Quantity]) -> bool:
    """Return whether a range in `quantities` that has no year contains the month of `target`."""
    date = _get_date(target)
    return date is not None and any(
        start.dates
        and not (start.dates[0].year or end.dates[0].year)
        and _contains_date(start.dates[0], end.dates[0], date)
        for start, end in find_ranges(quantities)
    )


def _get_range_style(text: str, start: Quantity, end: Quantity) -> RangeStyle | None:
    """Return how the text joins `start` and `end` into a range, or None if it does not."""
    if end.start - start.end > _MAX_CONNECTOR_LENGTH:
        return None
    gap = " ".join(_MONTH_PART.sub("", text[start.end : end.start]).lstrip(".").split())
    has_connector = RANGE_CONNECTOR.fullmatch(gap) or (
        not gap and _ABLATIVE_ENDING.search(start.text)
    )
    before = text[max(0, start.start - _MAX_CONTEXT_LENGTH) : start.start]
    if (has_connector or _BETWEEN_GAP.fullmatch(gap)) and (
        _BETWEEN_PREFIX.search(_MONTH_PART.sub("", before)) or _BETWEEN_POSTFIX.match(text, end.end)
    ):
        return "between"
    return "from_to" if has_connector else None


def _is_bare_hour(quantity: Quantity) -> bool:
    """Return whether `quantity` could be the 9 of "9 to 5 pm"."""
    return (
        quantity.kind == "number"
        and (not quantity.units or quantity.text.endswith(" h"))
        and quantity.value in range(25)
        and quantity.is_certain
    )


def _resolve_hours(start: Quantity, end: Quantity) -> tuple[Quantity, Quantity]:
    """Convert a bare hour to a time, and apply one endpoint's 24-hour notation to the other."""
    if start.kind == "number":
        hour = start.values[0]
        hours = (hour % 12, hour % 12 + 12) if 0 < hour <= 12 else (hour % 24,)
        start = replace(
            start, kind="time", values=tuple(60 * hour for hour in hours), units=(), bound=None
        )
    if not any(_get_written_hour(endpoint) > 12 for endpoint in (start, end)):
        return start, end
    start, end = (
        replace(endpoint, values=(endpoint.values[_get_written_hour(endpoint) == 12],))
        if len(endpoint.values) == 2
        else endpoint
        for endpoint in (start, end)
    )
    return start, end


def _get_written_hour(time: Quantity) -> int:
    match = _LEADING_NUMBER.search(time.text)
    return int(match[0]) if match else 0


def _contains_time(start: Quantity, end: Quantity, time: Quantity) -> bool:
    """Return whether `time` is inside the shortest interpretation of the range."""
    intervals = [
        ((last - first) % MINUTES_PER_DAY, first)
        for first, last in product(start.values, end.values)
    ]
    min_length = min(intervals)[0]
    return any(
        0 < (value - first) % MINUTES_PER_DAY < length == min_length
        for length, first in intervals
        for value in time.values
    )


def _get_date(quantity: Quantity) -> Date | None:
    """Return the quantity's date if it has a month."""
    return quantity.dates[0] if quantity.dates and quantity.dates[0].month else None


def _contains_date(start: Date, end: Date, date: Date) -> bool:
    """Return whether all of `date` is in the range. A missing year is inferred from the others."""
    start_day, end_day = (start.month, start.day or 1), (end.month, end.day or 31)
    crosses_new_year = end_day < start_day
    start_year = start.year or (end.year and end.year - crosses_new_year)
    if start_year:
        candidate_years = [date.year] if date.year else [start_year, start_year + 1]
    else:
        start_year, candidate_years = 1, [1, 2]
    end_year = end.year or start_year + crosses_new_year
    return any(
        (start_year, start_day) <= (year, (date.month, date.day or 1))
        and (year, (date.month, date.day or 28)) <= (end_year, end_day)
        for year in candidate_years
    )


def _are_alternatives(text: str, start: Quantity, end: Quantity, style: RangeStyle) -> bool:
    before = text[max(0, start.start - _MAX_CONTEXT_LENGTH) : start.start]
    after = text[end.end : end.end + _MAX_CONTEXT_LENGTH]
    clauses = _SENTENCE_BOUNDARY.split(before)[-1], _SENTENCE_BOUNDARY.split(after)[0]
    patterns = (_CHOICE,) if style == "between" else (_CHOICE, _RESCHEDULING)
    return any(pattern.search(clause) for pattern in patterns for clause in clauses)
