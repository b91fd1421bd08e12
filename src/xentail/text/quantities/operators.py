"""Disambiguation of comparison operators from markup, arrows and arithmetic."""

import regex

from xentail.text.quantities.tokens import Tokens

# The number of characters before an operator that are searched for the start of a tag.
_MAX_TAG_LENGTH = 300
# Each pattern matches the text before a ">" that is not an operator.
_BEFORE_NON_OPERATOR = regex.compile(
    r"""(?:
        [-=<|~\\$–—−] | (?<!</?\w+)>                   # arrow, shift or shell prompt
      | (?<!\w)<[^\s\d<>=-][^<>]* | <\w+\s[^<>]*=[^<>]*  # tag with attributes
      | <[A-Za-z\d/@:._-]+                             # autolink or placeholder
      | \p{L}{2}\s>\s\p{Lu}[\p{L} ]+\s                 # breadcrumb
    )\Z""",
    regex.VERBOSE | regex.REVERSE,
)
_BLOCK_QUOTE = regex.compile(r"(?<=^[ \t>*+-]*)>\s", regex.MULTILINE)
_OPENING_NON_OPERATOR = regex.compile(r"(?<=<)<|<-+(?!\d)|<[\d.,]+>(?!\d)")
_OPERAND = regex.compile(r"[\d+(A-Za-z]|\s+\d")


def is_operator(tokens: Tokens, start_index: int, stop_index: int) -> bool:
    """Return whether a bound phrase is a comparison, and not markup, an arrow or an addition.

    A phrase of words is always a comparison.
    """
    text, (start, end) = tokens.text, tokens.get_span(start_index, stop_index)
    match tokens.keys[start_index:stop_index]:
        case (">",):
            return not (
                _BLOCK_QUOTE.match(text, start)
                or _BEFORE_NON_OPERATOR.match(text[max(0, start - _MAX_TAG_LENGTH) : start])
            )
        case ("<",):
            return not _OPENING_NON_OPERATOR.match(text, start)
        case ("+",):
            return not (
                tokens.get_preceding_gap(start_index)
                or (tokens.is_word(start_index - 1) and not tokens.is_numeral(start_index - 2))
                or _OPERAND.match(text, end)
            )
    return True
