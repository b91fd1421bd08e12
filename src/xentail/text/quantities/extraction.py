"""Extraction of quantities, with their units and bounds, from a text."""

import re
from dataclasses import replace
from string import ascii_lowercase

from xentail.text.languages import guess_language
from xentail.text.quantities.bounds import attach_bounds
from xentail.text.quantities.compounds import merge_compounds
from xentail.text.quantities.date_ranges import mark_date_ranges
from xentail.text.quantities.dates import (
    YEAR_RANGE,
    QuantitySpan,
    create_quantity_span,
    parse_date,
    parse_year,
)
from xentail.text.quantities.identifiers import (
    classify_identifier,
    has_identifier_label,
    parse_components,
)
from xentail.text.quantities.lexicon import Lexicon, get_lexicon
from xentail.text.quantities.numbers import (
    Number,
    add_trailing_half,
    normalize_digits,
    parse_number,
)
from xentail.text.quantities.quantity import Date, Quantity
from xentail.text.quantities.references import mark_references
from xentail.text.quantities.times import parse_time
from xentail.text.quantities.tokens import Tokens, is_unspaced
from xentail.text.quantities.units import CURRENCIES

_ORDINAL_SUFFIXES = {"st", "nd", "rd", "th", "º", "ª", "e", "er", "ème", "o", "a"}
# "几十年" is "several decades".
_VAGUE_MULTIPLIERS = {"几", "幾", "数", "數", "何"}
_MONEY_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9, "bn": 1e9}
# Chinese, Japanese and Korean write "hexadecimal" and "binary" with a number: "16進数".
_RADIX_SUFFIX = re.compile(" ?(?:[进進][制数數法位]|진[수법])")
_MINUS = re.compile(r"(?:^|[\s(\[:=<>≤≥])[-−]$")
_SHORT_DATE = re.compile(r"\d\d\.\d\d\.\d\d")
_ROMAN = re.compile(r"(?=[IVX]{2})(X{0,3})(IX|IV|V?I{0,3})(?:e|ème)?")


def find_quantities(
    text: str, language: str | None = None, *, translated: bool = False
) -> list[Quantity]:
    """Extract the quantities of a text.

    Args:
        text: The text to search.
        language: The ISO 639 code of `text`. If None, the most probable language supplies the
            lexicon, and a numeral such as "1.250" gets both interpretations.
        translated: Whether `text` is a translation, which may retain the separators of its source
            language. If so, "1.250" gets both interpretations.

    Returns:
        Non-overlapping quantities in text order.
    """
    language_lexicon = get_lexicon(language or guess_language(text))
    lexicon = language_lexicon or get_lexicon("en")
    assert lexicon
    decimal_separators = (
        language_lexicon.decimal_separators
        if language_lexicon and language and not translated
        else {".", ","}
    )
    tokens = Tokens(text)
    quantities: list[Quantity] = []
    min_index = 0
    for index, key in enumerate(tokens.keys):
        # "A350" has no article
        if index < min_index or (key == "a" and not tokens.get_preceding_gap(index + 1)):
            continue
        if _can_start_quantity(key, lexicon):
            quantity_span = (
                _parse_labeled_code(tokens, index, min_index, lexicon)
                or parse_date(tokens, index, lexicon)
                or parse_time(tokens, index, min_index, lexicon)
                or _parse_code(tokens, index, min_index, lexicon)
                or _parse_measurement(tokens, index, min_index, lexicon, decimal_separators)
            )
        else:
            quantity_span = (
                _parse_roman_numeral(tokens, index) if key[:1] in ("i", "v", "x") else None
            )
        if quantity_span:
            quantities.append(attach_bounds(quantity_span, tokens, min_index, lexicon))
            min_index = quantity_span[2]
    if not (language_lexicon and language_lexicon.has_bound_phrases):
        # Without bound phrases, a round number may have an undetected modifier like "more than".
        quantities = [
            replace(quantity, is_certain=False) if _is_round(quantity) else quantity
            for quantity in quantities
        ]
    return mark_references(mark_date_ranges(merge_compounds(quantities, text, lexicon), text), text)


def _is_round(quantity: Quantity) -> bool:
    return quantity.step >= 10 and not quantity.dates


def _can_start_quantity(key: str, lexicon: Lexicon) -> bool:
    return (
        key in lexicon.start_keys
        or key[:1].isdecimal()
        or any(scale in key for scale in (*lexicon.thousand_words, *lexicon.hundred_words))
    )


def _parse_roman_numeral(tokens: Tokens, start_index: int) -> QuantitySpan | None:
    """Parse a Roman numeral in the range used for centuries and monarchs."""
    if not (match := _ROMAN.fullmatch(tokens.get_surface_form(start_index))):
        return None
    last_digit = {"IX": 9, "IV": 4}.get(match[2], 5 * match[2].count("V") + match[2].count("I"))
    values = (10.0 * len(match[1]) + last_digit,)
    return create_quantity_span(
        tokens,
        start_index,
        start_index + 1,
        kind="number",
        values=values,
        is_spelled_out=True,
        is_certain=False,
    )


def _parse_labeled_code(
    tokens: Tokens, index: int, min_index: int, lexicon: Lexicon
) -> QuantitySpan | None:
    """Parse "version 10.11.12" as a code, although the numeral is also a valid date."""
    is_short_date = _SHORT_DATE.fullmatch(tokens[index])
    if is_short_date and has_identifier_label(tokens, index, lexicon):
        return _parse_code(tokens, index, min_index, lexicon)
    return None


def _parse_code(
    tokens: Tokens, start_index: int, min_index: int, lexicon: Lexicon
) -> QuantitySpan | None:
    """Parse digits that identify something: "A380", "COVID-19", "2.1.3"."""
    if not tokens.is_numeral(start_index):
        return None
    digits = normalize_digits(tokens[start_index])
    letters = tokens[start_index - 1]
    has_letter_prefix = (
        start_index > min_index
        and letters.isascii()
        and letters.isalpha()
        and (
            not tokens.get_preceding_gap(start_index)
            or (
                tokens.get_preceding_gap(start_index) == "-"
                and (tokens.get_surface_form(start_index - 1).isupper() or letters == "covid")
            )
        )
        and not lexicon.units.prefixes.match_phrase_before(tokens, start_index)
    )
    if not has_letter_prefix and not re.fullmatch(
        r"\d+(\.\d+)*\.\d{1,2}(\.\d+)+|\d+(\.\d+)+\.\d{1,2}", digits
    ):
        return None
    has_name = has_letter_prefix and letters != "v"
    return create_quantity_span(
        tokens,
        start_index - has_letter_prefix,
        start_index + 1,
        kind="code",
        values=(float(digits),) if re.fullmatch(r"\d+(\.\d+)?", digits) else (),
        name=f"{letters if has_name else ''} {digits}",
        is_certain=not has_name,
        components=parse_components(digits) if "." in digits else (),
        is_identifier="." in digits,
    )


def _parse_measurement(
    tokens: Tokens, start_index: int, min_index: int, lexicon: Lexicon, decimal_separators: set[str]
) -> QuantitySpan | None:
    """Parse a number and its unit. Tokens before `min_index` belong to the previous quantity."""
    number = parse_number(tokens, start_index, lexicon, decimal_separators)
    ordinal = lexicon.ordinals.match_phrase(tokens, start_index)
    if ordinal and not (number and number.stop_index >= ordinal[1]):
        number = Number((ordinal[0],), ordinal[1], is_spelled_out=True, is_certain=False)
    fraction = _parse_fraction(number, tokens, start_index, lexicon)
    if not (number := fraction or number):
        return None
    year = (
        parse_year(tokens[start_index], lexicon) if number.stop_index == start_index + 1 else None
    )
    is_in_year_range = number.values[0] in YEAR_RANGE and number.scale == 1
    if number.is_spelled_out and is_in_year_range and number.values[0] % 100:
        year = int(number.values[0])
    span_start_index = start_index
    units: tuple[str, ...] = ()
    unit_prefix = lexicon.units.prefixes.match_phrase_before(tokens, start_index)
    if unit_prefix and unit_prefix[1] >= min_index:
        units, span_start_index = unit_prefix
        scale = _MONEY_SCALES.get(tokens[number.stop_index])
        if scale and units[0] in CURRENCIES and number.scale == 1:
            values = tuple(value * scale for value in number.values)
            number = Number(values, number.stop_index + 1, min(number.step, 1) * scale, scale)
    elif tokens[start_index - 1] == "第" and "." in tokens[start_index]:
        pass  # the 节 of "第4.10节" is a section, not a knot
    elif unit_postfix := _match_unit_postfix(number, tokens, lexicon):
        units = unit_postfix[0]
        number = add_trailing_half(replace(number, stop_index=unit_postfix[1]), tokens, lexicon)
    if year and units == ("year",) and (is_unspaced(tokens[start_index + 1]) or year > 1500):
        units = ()  # "1998年", "в 1998 года"
        number = replace(number, stop_index=start_index + 1)
    if units == ("degree",) and lexicon.language == "it" and tokens[start_index + 1] == "°":
        units = ()  # often an ordinal indicator in Italian
    if units == ("meter",) and lexicon.language == "en" and tokens[start_index + 1] == "m":
        number = replace(number, values=(*number.values, number.values[0] * 1e6))
    if (
        tokens[number.stop_index] in _ORDINAL_SUFFIXES
        and not tokens.get_preceding_gap(number.stop_index)
        and not units
        and not lexicon.bounds.postfixes.match_phrase(tokens, number.stop_index)
    ):
        number = replace(number, stop_index=number.stop_index + 1)
    values, stop_index = number.values, number.stop_index
    start = tokens.spans[span_start_index][0]
    minus_sign = _MINUS.search(tokens.text, max(0, start - 2), start)
    if minus_sign and not tokens.is_numeral(span_start_index - 1):
        values, start = tuple(-value for value in values), start - 1
    elif {"degree", "celsius", "fahrenheit"} & set(units):
        below_zero_markers = lexicon.markers["below_zero"]
        if (
            tokens[span_start_index - 1] == "minus"
            or below_zero_markers.match_phrase_before(tokens, span_start_index)
            or below_zero_markers.match_phrase(tokens, stop_index)
        ):
            values = tuple(-value for value in values)
    end = tokens.spans[stop_index - 1][1]
    has_unit_or_counter = bool(
        units or lexicon.markers["counters"].match_phrase(tokens, stop_index)
    )
    quantity = Quantity(
        tokens.text[start:end],
        start,
        end,
        "number",
        values=values,
        dates=(Date(year),) if year and not units else (),
        units=units,
        step=number.step,
        has_scale=number.scale > 100,
        is_spelled_out=number.is_spelled_out,
        is_certain=number.is_certain
        or (has_unit_or_counter and values[0] > 1 and not ordinal and number.scale == 1),
    )
    is_radix = _RADIX_SUFFIX.match(tokens.text, end)
    if is_radix or _may_be_other_word(quantity, tokens, span_start_index, stop_index, lexicon):
        quantity = replace(quantity, is_certain=False)
    if quantity.text == tokens.get_surface_form(start_index) and not number.is_spelled_out:
        quantity = classify_identifier(quantity, tokens, start_index, lexicon)
    return quantity, span_start_index, stop_index


def _may_be_other_word(
    quantity: Quantity, tokens: Tokens, start_index: int, stop_index: int, lexicon: Lexicon
) -> bool:
    """Return whether number words may be a homograph, a vague amount, or an acronym such as ELF."""
    return quantity.is_spelled_out and bool(
        lexicon.markers["homographs"].get_value(tokens.keys[start_index:stop_index])
        or tokens[start_index - 1] in _VAGUE_MULTIPLIERS
        or (stop_index == start_index + 1 and quantity.text.isupper() and not tokens.is_uppercase)
    )


def _parse_fraction(
    number: Number | None, tokens: Tokens, start_index: int, lexicon: Lexicon
) -> Number | None:
    """Parse a fraction whose numerator is `number`: "two thirds", "a quarter", "3/4"."""
    if number is None or number.values[0] not in range(1, 10):
        return None
    numerator, stop_index = number.values[0], number.stop_index
    if match := lexicon.fractions.match_phrase(tokens, stop_index):
        denominator, stop_index = match
    elif tokens[stop_index] in ("/", "⁄") and tokens[stop_index + 1] in ("2", "3", "4", "5", "8"):
        denominator, stop_index = float(tokens[stop_index + 1]), stop_index + 2
    else:
        return None
    if numerator >= denominator:
        return None
    return Number(
        (numerator / denominator,), stop_index, 0.01, is_spelled_out=True, is_certain=False
    )


def _match_unit_postfix(
    number: Number, tokens: Tokens, lexicon: Lexicon
) -> tuple[tuple[str, ...], int] | None:
    postfix = lexicon.bounds.postfixes.match_phrase(tokens, number.stop_index)
    if postfix and postfix[0] == "decade" and not tokens[number.stop_index].isascii():
        return None  # the 年 of "90年代" is not a duration
    # "un'ora"
    index = number.stop_index + (number.is_spelled_out and tokens[number.stop_index] == "'")
    if match := lexicon.units.postfixes.match_inflected_phrase(tokens, index):
        # "1990s" is a decade, and "5G" is not a mass.
        is_letter = match[1] == index + 1 and tokens[index] in set(ascii_lowercase)
        is_uppercase = tokens.get_surface_form(index).isupper() and tokens[index] not in ("l", "w")
        is_decade = (
            tokens[index] == "s" and not tokens.get_preceding_gap(index) and number.step >= 10
        )
        return None if is_letter and (number.is_spelled_out or is_uppercase or is_decade) else match
    # "3 millones de euros", "3 milioni d'euro"
    if (number.scale > 1 or number.values[0] < 1) and tokens[index] in ("de", "di", "d", "of"):
        return lexicon.units.postfixes.match_phrase(
            tokens, index + 1 + (tokens[index + 1] in ("'", "a", "an"))
        )
    return None
