"""Rewrites compatible quantities to one surface form, so that a model only judges their context.

The models cannot infer that 48,000 equals 4.8万, or that 312 is more than 300. They can infer
whether "300 athletes took part" follows from a premise that also says 300.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from xentail.text.quantities import MatchLevel, Quantity, QuantityMatch, find_enclosing_range

type TextPair = tuple[str, str]
type Span = tuple[int, int]
type Edits = Mapping[Span, str]

# The models equate number words and digits up to this value.
_MAX_SMALL_NUMBER = 12
# After "between", ", July included" would make the models infer that an event happened in July.
_RANGE_TEMPLATES: dict[str | None, str] = {
    "from_to": ", {} included",
    "between": " (a period that includes {})",
}


def normalize_quantities(
    premise: str,
    hypothesis: str,
    premise_quantities: Sequence[Quantity],
    matches: Sequence[QuantityMatch],
) -> TextPair:
    """Rewrite each premise quantity in the form of the hypothesis quantity that it supports.

    Args:
        premise: The premise.
        hypothesis: The hypothesis. Bounds that the premise satisfies are removed from it.
        premise_quantities: The quantities in `premise`.
        matches: A match for each quantity in `hypothesis`.

    Returns:
        The edited premise and hypothesis.
    """
    premise_edits = _list_range_members(premise_quantities, matches)
    hypothesis_edits: dict[Span, str] = {}
    used_offsets: set[int] = set()
    for match in sorted(matches, key=lambda match: -match.level):
        quantity = match.quantity
        unused_quantities = [
            other for other in match.premise_quantities if other.start not in used_offsets
        ]
        if _has_equivalent_bounds(match, premise, hypothesis):
            premise_edits |= {_get_phrase_span(other): "" for other in unused_quantities}
            hypothesis_edits |= {_get_phrase_span(quantity): ""} if unused_quantities else {}
        if match.level == MatchLevel.SAME:
            differing_quantities = [
                other for other in unused_quantities if _has_different_form(quantity, other)
            ]
            premise_edits |= {
                (other.start, other.end): _format_quantity(quantity)
                for other in differing_quantities
            }
            if differing_quantities:
                hypothesis_edits[quantity.start, quantity.end] = _format_quantity(quantity)
        elif match.level not in (MatchLevel.IMPLIED, MatchLevel.ROUGH):
            continue
        elif unused_quantities:
            premise_edits |= {other.span: _format_quantity(quantity) for other in unused_quantities}
            hypothesis_edits |= {
                (quantity.start, quantity.end): _format_quantity(quantity),
                **_remove_bound(quantity),
            }
        elif quantity.bound and quantity.bound.kind == "to":
            hypothesis_edits[quantity.span] = ""  # The other endpoint now represents the range.
        used_offsets.update(other.start for other in unused_quantities)
    return apply_edits(premise, premise_edits), apply_edits(hypothesis, hypothesis_edits)


def apply_edits(text: str, edits: Edits) -> str:
    """Return `text` with each span in `edits` replaced. Of overlapping spans, the first wins."""
    pieces, offset = [], 0
    for (start, end), replacement in sorted(edits.items()):
        if start >= offset:
            pieces += [text[offset:start], replacement]
            offset = end
    return "".join([*pieces, text[offset:]])


def _list_range_members(
    premise_quantities: Sequence[Quantity], matches: Sequence[QuantityMatch]
) -> dict[Span, str]:
    """Return insertions that list the hypothesis's weekdays and dates in each premise range.

    The models do not know that July is in "May to September".
    """
    members = defaultdict(list)
    for match in matches:
        hypothesis_quantity = match.quantity
        if match.level != MatchLevel.POSSIBLE or match.premise_quantities:
            continue
        # A season of "May to September" is not one of "June to August", nor "before July".
        if hypothesis_quantity.kind != "weekday" and (
            hypothesis_quantity.range_role or hypothesis_quantity.bound
        ):
            continue
        if endpoints := find_enclosing_range(hypothesis_quantity, premise_quantities):
            members[endpoints[1]].append(hypothesis_quantity.text)
    return {
        (last.end, last.end): _RANGE_TEMPLATES[last.range_style].format(", ".join(texts))
        for last, texts in members.items()
    }


def _has_equivalent_bounds(match: QuantityMatch, premise: str, hypothesis: str) -> bool:
    """Return whether both sides have the same bound, and at least one has it as a postfix.

    The models often read "80 or fewer" and "al massimo 80" as a contradiction.
    """
    hypothesis_quantity, premise_quantities = match.quantity, match.premise_quantities
    if match.level not in (MatchLevel.SAME, MatchLevel.POSSIBLE) or not (
        premise_quantities and hypothesis_quantity.polarity
    ):
        return False
    is_equivalent = all(
        quantity.polarity == hypothesis_quantity.polarity
        and quantity.value == hypothesis_quantity.value
        and quantity.bound_kind in (None, "at_least", "at_most")
        and not quantity.negated
        for quantity in (hypothesis_quantity, *premise_quantities)
    )
    return is_equivalent and (
        _has_detached_postfix(hypothesis_quantity, hypothesis)
        or any(
            _has_detached_postfix(premise_quantity, premise)
            for premise_quantity in premise_quantities
        )
    )


def _has_detached_postfix(quantity: Quantity, text: str) -> bool:
    """A postfix without a space before it may contain the clause's verb: "80を超えない"."""
    start, _ = _get_phrase_span(quantity)
    return start > quantity.start and text[start - 1].isspace()


def _get_phrase_span(quantity: Quantity) -> Span:
    phrase = quantity.bound or quantity.limit
    assert phrase
    return phrase.start, phrase.end


def _format_quantity(quantity: Quantity) -> str:
    """Return the quantity's text, with a number word converted to language-independent digits."""
    if (
        quantity.kind == "number"
        and quantity.is_spelled_out
        and not quantity.units
        and quantity.values[0] > 1
    ):
        return f"{quantity.values[0]:.15g}"
    return quantity.text


def _remove_bound(quantity: Quantity) -> Edits:
    if not quantity.bound:
        return {}
    if quantity.bound.end <= quantity.start:
        return {(quantity.bound.start, quantity.start): " " * (quantity.bound.kind == "to")}
    return {(quantity.bound.start, quantity.bound.end): ""}


def _has_different_form(hypothesis_quantity: Quantity, premise_quantity: Quantity) -> bool:
    if not (hypothesis_quantity.is_certain or premise_quantity.is_certain):
        return False
    if "date" in (hypothesis_quantity.kind, premise_quantity.kind):
        return bool(hypothesis_quantity.dates[0].month) and _has_numbered_month(
            hypothesis_quantity
        ) != _has_numbered_month(premise_quantity)
    if hypothesis_quantity.text.casefold() == premise_quantity.text.casefold():
        return False
    if hypothesis_quantity.has_scale or premise_quantity.has_scale:
        return True
    if hypothesis_quantity.kind == "number" and hypothesis_quantity.values[0] in range(
        _MAX_SMALL_NUMBER + 1
    ):
        return False
    return hypothesis_quantity.is_spelled_out or _extract_numerals(
        hypothesis_quantity
    ) != _extract_numerals(premise_quantity)


def _has_numbered_month(date: Quantity) -> bool:
    return len(re.findall(r"\d+", date.text)) == sum(map(bool, date.dates[0]))


def _extract_numerals(quantity: Quantity) -> list[str]:
    return re.findall(r"\d(?:[\d.,:\s]*\d)?", quantity.text)
