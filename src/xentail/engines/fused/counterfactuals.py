"""Counterfactual hypotheses, which detect a quantity or name that is bound to the wrong entity.

If the premise gives 14 for May and 9 for June, a model often accepts "9 in May", because both
tokens occur. But it scores "14 in May" far higher, and that margin reveals the error.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from xentail.engines.fused.normalization import Edits, Span, apply_edits
from xentail.text.names import NameMatch
from xentail.text.quantities import MatchLevel, Quantity, QuantityMatch, are_conflicting_quantities
from xentail.text.tokenization import tokenize_words

# The entailment log-odds by which a counterfactual must exceed the hypothesis.
QUANTITY_MARGIN = 1.0
ROLE_SWAP_MARGIN = 3.5
MAX_COUNTERFACTUALS = 2
_MAX_QUANTITIES = 10
# Two names count as arguments of one verb only if they are at most this far apart.
_MAX_ARGUMENT_GAP_WORDS = 6
_MAX_ARGUMENT_GAP_CHARACTERS = 120
# These words mark a symmetric relation, in which the order is irrelevant: "A merged with B".
_SYMMETRIC_CONNECTIVES = frozenset(
    {"and", "with", "y", "e", "et", "und", "en", "con", "com", "avec", "mit", "met", "и", "с"}
)


@dataclass(frozen=True)
class CounterfactualHypothesis:
    """A variant of the hypothesis.

    Attributes:
        hypothesis: The edited hypothesis.
        original: The quantity or name that was replaced.
        replacement: The text that replaced it.
        margin: The entailment log-odds by which the variant must exceed the original hypothesis.
    """

    hypothesis: str
    original: str
    replacement: str
    margin: float


def generate_counterfactuals(
    premise: str,
    hypothesis: str,
    premise_quantities: Sequence[Quantity],
    quantity_matches: Sequence[QuantityMatch],
    name_matches: Sequence[NameMatch],
) -> list[CounterfactualHypothesis]:
    """Generate variants of a hypothesis by swapping its names or replacing its quantities.

    Args:
        premise: The premise.
        hypothesis: The hypothesis to edit.
        premise_quantities: The premise's quantities, which supply the replacements.
        quantity_matches: The matches of the hypothesis's quantities.
        name_matches: The matches of the hypothesis's names.

    Returns:
        At most `MAX_COUNTERFACTUALS` distinct variants. A role swap comes first.
    """
    role_swaps = islice(_swap_roles(premise, hypothesis, name_matches), 1)
    substitutions = islice(
        _replace_quantities(hypothesis, premise_quantities, quantity_matches), MAX_COUNTERFACTUALS
    )
    variants = {variant.hypothesis: variant for variant in (*role_swaps, *substitutions)}
    return list(variants.values())[:MAX_COUNTERFACTUALS]


def _replace_quantities(
    hypothesis: str, premise_quantities: Sequence[Quantity], matches: Sequence[QuantityMatch]
) -> Iterator[CounterfactualHypothesis]:
    supported_matches = [
        match
        for match in matches[:_MAX_QUANTITIES]
        if match.level >= MatchLevel.IMPLIED and match.quantity.is_certain
    ]
    for match in supported_matches:
        quantity = match.quantity
        if not (replacement := _select_replacement(match, premise_quantities)):
            continue
        swappable = [
            other for other in supported_matches if replacement in other.premise_quantities
        ]
        if any(_is_same_sequence(hypothesis, match, other) for other in swappable):
            continue
        value_span = quantity.start, quantity.end
        if swappable:  # The hypothesis contains both quantities, so they are swapped.
            other_quantity = swappable[-1].quantity
            edits = _swap_spans(hypothesis, value_span, (other_quantity.start, other_quantity.end))
        else:
            span = value_span if match.level == MatchLevel.SAME else quantity.span
            edits = {span: replacement.text}
        yield CounterfactualHypothesis(
            apply_edits(hypothesis, edits), quantity.text, replacement.text, QUANTITY_MARGIN
        )


def _select_replacement(
    match: QuantityMatch, premise_quantities: Sequence[Quantity]
) -> Quantity | None:
    """Return the conflicting quantity nearest to the supporting one, preferring the same type."""
    conflicting = [
        other
        for other in premise_quantities
        if other.is_certain and are_conflicting_quantities(match.quantity, other)
    ]
    same_type = [other for other in conflicting if bool(other.dates) == bool(match.quantity.dates)]
    offset = match.premise_quantities[0].start
    return min(same_type or conflicting, key=lambda other: abs(other.start - offset), default=None)


def _is_same_sequence(hypothesis: str, first: QuantityMatch, second: QuantityMatch) -> bool:
    """Return whether two quantities are adjacent list items, in the same order as in the premise.

    The models score "[10, 1]" against "[1, 10]" erratically, so such items are not swapped.
    """
    left, right = sorted((first, second), key=lambda match: match.quantity.start)
    return (
        hypothesis[left.quantity.end : right.quantity.start].strip() in (",", ";", "，", "、")
        and left.premise_quantities[0].start < right.premise_quantities[0].start
    )


@dataclass
class _NamePhrase:
    """Consecutive matched names, with their offsets in the hypothesis and in the premise."""

    start: int
    end: int
    premise_start: int
    premise_end: int


def _swap_roles(
    premise: str, hypothesis: str, matches: Sequence[NameMatch]
) -> Iterator[CounterfactualHypothesis]:
    """Swap each two adjacent names that the premise has in the opposite order."""
    phrases: list[_NamePhrase] = []
    for match in matches:
        name, premise_name = match.name, match.premise_name
        if not (match.is_matched and premise_name):
            continue
        if phrases and phrases[-1].end + 1 == name.start:
            phrases[-1].end = name.end
            phrases[-1].premise_end = max(premise_name.end, phrases[-1].premise_end)
        else:
            phrases.append(_NamePhrase(name.start, name.end, premise_name.start, premise_name.end))
    for first, second in pairwise(phrases):
        if _is_asymmetric_predicate(hypothesis, first.end, second.start) and (
            _is_asymmetric_predicate(premise, second.premise_end, first.premise_start)
        ):
            edits = _swap_spans(hypothesis, (first.start, first.end), (second.start, second.end))
            replacement, original = edits.values()
            yield CounterfactualHypothesis(
                apply_edits(hypothesis, edits), original, replacement, ROLE_SWAP_MARGIN
            )


def _is_asymmetric_predicate(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` may be a predicate whose argument order matters."""
    if not 0 < end - start < _MAX_ARGUMENT_GAP_CHARACTERS:
        return False
    if any(mark in text[start:end] for mark in ",.;:("):
        return False
    words = tokenize_words(text[start:end])
    return 0 < len(words) <= _MAX_ARGUMENT_GAP_WORDS and words[-1] not in _SYMMETRIC_CONNECTIVES


def _swap_spans(text: str, first: Span, second: Span) -> Edits:
    return {first: text[slice(*second)], second: text[slice(*first)]}
