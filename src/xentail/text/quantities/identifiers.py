"""Detection of versions, section numbers and serial numbers, for which 3.10 is not 3.1."""

import re
from dataclasses import replace

from xentail.text.quantities.lexicon import Lexicon
from xentail.text.quantities.numbers import normalize_digits
from xentail.text.quantities.quantity import Quantity
from xentail.text.quantities.tokens import Tokens, is_unspaced

# An integer with this many digits and no separator is a serial number.
_MIN_SERIAL_DIGITS = 10
_MAX_NAME_LENGTH = 40
# Without a label, three digits after the separator are more likely to be thousands.
_SHORT_VERSION = re.compile(r"\d+[.,]\d{1,2}")
# "numpy>=1.20", "node@18.10"
_REQUIREMENT = re.compile(r"[A-Za-z]\w(?:[<>=~!]=|@[~^]?)\Z")
# Capitalized names whose number is a measurement: "pH 7.40" equals "pH 7.4".
_MEASUREMENT_NAMES = {
    "ph", "bmi", "imc", "gpa", "inr", "or", "hr", "rr", "ci", "sd", "se", "auc", "eps", "era",
}  # fmt: skip


def has_identifier_label(tokens: Tokens, index: int, lexicon: Lexicon) -> bool:
    """Return whether a word such as "version" or "section" is next to the numeral at `index`."""
    prefixes, postfixes = lexicon.identifier_labels
    if postfixes.match_phrase(tokens, index + 1):
        return True
    # "ver. 2.10", "version is 2.10", "バージョンは2.10"
    is_linked = tokens[index - 1] in (".", ":") or lexicon.markers["copula"].match_phrase_before(
        tokens, index
    )
    if prefixes.match_phrase_before(tokens, index) or (
        is_linked and prefixes.match_phrase_before(tokens, index - 1)
    ):
        return True
    # An inflected label: "в версиях 2.10"
    label = prefixes.match_inflected_phrase(tokens, index - 1)
    return bool(label and label[1] == index)


def parse_components(numeral: str) -> tuple[int, ...]:
    """Return the integers of a dotted numeral: (3, 10) for "3.10"."""
    return tuple(map(int, re.findall(r"\d+", numeral)))


def classify_identifier(
    quantity: Quantity, tokens: Tokens, index: int, lexicon: Lexicon
) -> Quantity:
    """Set `components` and `is_identifier` for a quantity that is only the numeral at `index`."""
    numeral = normalize_digits(tokens[index])
    if numeral.isdecimal():
        if len(numeral) < _MIN_SERIAL_DIGITS:
            return quantity
        return replace(
            quantity, components=(int(numeral),), is_identifier=not numeral.endswith("000")
        )
    is_dotted = "." in numeral
    is_labeled = has_identifier_label(tokens, index, lexicon)
    if not (_SHORT_VERSION.fullmatch(numeral) or (is_labeled and is_dotted)):
        return quantity
    is_named = _follows_product_name(tokens, index, lexicon)
    if not (is_dotted or is_labeled or is_named):
        return quantity  # a decimal comma
    return replace(
        quantity,
        components=parse_components(numeral),
        is_identifier=is_labeled or (is_named and is_dotted),
    )


def _follows_product_name(tokens: Tokens, index: int, lexicon: Lexicon) -> bool:
    start = tokens.spans[index][0]
    if _REQUIREMENT.search(tokens.text, max(0, start - _MAX_NAME_LENGTH), start):
        return True
    name_index = index - 1
    while tokens[name_index] in ("<", ">", "=", "≥", "≤") and index - name_index < 3:
        name_index -= 1  # "Python >= 3.10"
    name = tokens[name_index]
    if name == "js" and tokens[name_index - 1] == ".":
        return True
    return (
        len(name) > 1
        and name.isalpha()
        and not is_unspaced(name)
        and any(map(str.isupper, tokens.get_surface_form(name_index)))
        and name not in _MEASUREMENT_NAMES
        and not lexicon.bounds.prefixes.match_phrase_before(tokens, name_index + 1)  # "About 3.10"
    )
