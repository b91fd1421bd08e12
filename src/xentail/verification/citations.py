"""Removal of numeric citations ("[2]", "[1, 3]"), which keeps intervals and lists ("[5, 50]")."""

import re
from itertools import pairwise

from xentail.text.tokenization import tokenize_words

# Citations that appear together have numbers at most this far apart.
MAX_CITATION_GAP = 10
CONTEXT_LENGTH = 40

_BRACKETED_NUMBERS = re.compile(
    r"(?: \[|\[(?=[^\]]{1,30}\](?:[.,;:。\[]|$)))\^?[1-9]\d?(?:(?:, ?|[-–])\d\d?){0,9}\]"
)
_NUMBER_LIST = re.compile(r"\[ ?-?\d[\d.]{0,9}(?: ?[,;–-] ?-?\d[\d.]{0,9}){1,20} ?\]")
# A noun that announces a bracketed value, as the prefix of a word.
_VALUE_NOUN = (
    r"\b(?:ranges?\b|interval|list[aeos]{0,2}\b|array|vector|vektor|vecteur|vettore|tuple|shape\b"
    r"|ind(?:ex|ices)|coordinat|rango|plage|faixa|bereik|zakres|przedzia|rozsah|aralı"
    r"|диапазон|интервал|отрез[ок]|спис[ок]|массив)"
    r"|bereich|范围|範囲|範圍|区间|区間|區間|列表|数组|配列|リスト|범위|구간"
)
# A preposition, a copula or a verb that cannot end a statement, so that the bracket is its object.
_INCOMPLETE_STATEMENT = (
    r"\b(?:in|within|of|to|from|between|over|outside|inside|as|and|or|is|are|was|were|be"
    r"|returns?|returned|equals?|outputs|prints|yields|gives|contains|becomes"
    r"|en|del?|a|al|entre|es|son|y|o|devuelve|em|é|são|retorna|dans|à|est|sont|vaut|et|renvoie"
    r"|tra|fra|di|da|è|e|restituisce|im|von|auf|zwischen|ist|sind|und|liefert|van|zijn|w|v|jest|je"
    r"|в|на|от|из|равен|равна|равно|возвращает)|[是为為在于はがをに은는]"
)
_VALUE_PREFIX = re.compile(
    rf"(?:(?:{_VALUE_NOUN})\w*(?: \w{{1,4}})?:?|{_INCOMPLETE_STATEMENT}) ?$", re.IGNORECASE
)
_VALUE_SUFFIX = re.compile(rf" ?[の的]?(?:{_VALUE_NOUN})|[内內\]]", re.IGNORECASE)


def remove_citations(claim: str, source_text: str = "") -> str:
    """Remove the bracketed numbers in `claim` that are citations.

    Args:
        claim: One sentence, with single spaces.
        source_text: The passage that `claim` is checked against. If it has a bracketed list
            after the same word as `claim` does, that list is a value.
    """
    source_prefixes = {
        _get_previous_word(source_text, match.start())
        for match in _NUMBER_LIST.finditer(source_text)
    }
    return _BRACKETED_NUMBERS.sub(
        lambda match: match[0] if _is_value(match, source_prefixes) else "", claim
    )


def find_cited_numbers(claim: str) -> list[int]:
    """Return the sorted numbers that `claim` cites. "[1-3]" cites three."""
    numbers: set[int] = set()
    for match in _BRACKETED_NUMBERS.finditer(claim):
        if not _is_value(match, set()):
            for first, last in re.findall(r"(\d+)(?:[-–](\d+))?", match[0]):
                numbers.update(range(int(first), int(last or first) + 1))
    return sorted(numbers)


def _get_previous_word(text: str, offset: int) -> str:
    return "".join(tokenize_words(text[max(0, offset - CONTEXT_LENGTH) : offset])[-1:])


def _is_value(match: re.Match[str], source_prefixes: set[str]) -> bool:
    claim = match.string
    prefix = claim[max(0, match.start() - CONTEXT_LENGTH) : match.start()]
    if prefix.endswith(("=", "∈", "[")):
        return True
    numbers = [int(number) for number in re.findall(r"\d+", match[0])]
    if len(numbers) == 1 or prefix.endswith((".", "。", "!", "?", "]")):
        return False
    return (
        0 in numbers
        or any(not 0 < abs(right - left) <= MAX_CITATION_GAP for left, right in pairwise(numbers))
        or bool(_VALUE_PREFIX.search(prefix) or _VALUE_SUFFIX.match(claim, match.end()))
        or _get_previous_word(claim, match.start()) in source_prefixes
    )
