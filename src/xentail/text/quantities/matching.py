"""Matching of the quantities of a hypothesis against those of a premise."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from xentail.text.quantities.arithmetic import is_derived
from xentail.text.quantities.date_ranges import find_enclosing_range, is_in_undated_range
from xentail.text.quantities.match_levels import (
    MatchLevel,
    are_conflicting_quantities,
    are_opposite_bounds,
    get_match_level,
)
from xentail.text.quantities.quantity import Quantity

# A search for a rounding or bound scans the whole premise, so the number of searches is limited.
MAX_LINEAR_SEARCHES = 30
_MAX_DIGIT_GROUP_GAP = 2
_MIN_GROUPED_DIGITS = 7
_MAX_RESTATEMENT_GAP = len(" (about ")


@dataclass(frozen=True)
class QuantityMatch:
    """A hypothesis quantity, its match level, and the premise quantities that determine it."""

    quantity: Quantity
    level: MatchLevel
    premise_quantities: tuple[Quantity, ...] = ()


def match_quantities(
    premise_quantities: Sequence[Quantity], hypothesis_quantities: Sequence[Quantity]
) -> list[QuantityMatch]:
    """Return one match for each of `hypothesis_quantities`, in the same order.

    Args:
        premise_quantities: The result of `find_quantities` for the premise.
        hypothesis_quantities: The result of `find_quantities` for the hypothesis.
    """
    sources_by_key = defaultdict(list)
    sources = [
        candidate for quantity in premise_quantities for candidate in (quantity, *quantity.parts)
    ]
    for quantity in sources:
        for key in _get_lookup_keys(quantity):
            sources_by_key[key].append(quantity)
    matches = [
        _find_best_match(
            quantity,
            [
                candidate
                for key in _get_lookup_keys(quantity)
                for candidate in sources_by_key[key][:MAX_LINEAR_SEARCHES]
            ],
        )
        for quantity in hypothesis_quantities
    ]
    matched_offsets = {
        candidate.start
        for match in matches
        if match.level == MatchLevel.SAME
        for candidate in match.premise_quantities
    }
    unmatched_sources = [
        quantity
        for quantity in premise_quantities
        if quantity.start not in matched_offsets and not quantity.is_reference
    ]
    percentages = [quantity.percentage for quantity in premise_quantities if quantity.percentage]
    premise_digit_groups = dict(_find_digit_groups(premise_quantities))
    regrouped_sources = {
        candidate: premise_digit_groups.get(digits)
        for digits, group in _find_digit_groups(hypothesis_quantities)
        for candidate in group
    }
    for index, match in enumerate(matches):
        if match.quantity.is_reference and match.level < MatchLevel.SAME:
            matches[index] = QuantityMatch(match.quantity, MatchLevel.POSSIBLE)
    unresolved_indices = [i for i, match in enumerate(matches) if not _is_resolved(match)]
    unresolved_indices.sort(key=lambda index: not hypothesis_quantities[index].is_certain)
    for index in unresolved_indices[:MAX_LINEAR_SEARCHES]:
        quantity = hypothesis_quantities[index]
        best_match = _find_best_match(
            quantity, sources + percentages if "percent" in quantity.units else sources
        )
        opposites = tuple(
            candidate for candidate in unmatched_sources if are_opposite_bounds(quantity, candidate)
        )
        if opposites and matches[index].level <= MatchLevel.MISSING:
            matches[index] = QuantityMatch(quantity, MatchLevel.CONFLICT, opposites)
        elif best_match.level > MatchLevel.MISSING:
            matches[index] = best_match
        elif source_parts := regrouped_sources.get(quantity) or _match_parts(quantity, sources):
            matches[index] = QuantityMatch(quantity, MatchLevel.POSSIBLE, tuple(source_parts))
        elif _is_enclosing_endpoint(index, hypothesis_quantities, premise_quantities):
            matches[index] = QuantityMatch(quantity, MatchLevel.POSSIBLE)
        else:
            matches[index] = _classify_unmatched(quantity, premise_quantities, unmatched_sources)
    for index, (previous, match) in enumerate(pairwise(matches), start=1):
        if match.level < MatchLevel.POSSIBLE <= previous.level and _is_restatement(
            match.quantity, previous.quantity
        ):
            matches[index] = QuantityMatch(match.quantity, MatchLevel.POSSIBLE)
    return matches


def _is_restatement(quantity: Quantity, previous: Quantity) -> bool:
    """Return whether `quantity` converts the one just before it: "400°F (200°C)"."""
    return (
        quantity.start - previous.end <= _MAX_RESTATEMENT_GAP
        and bool(quantity.units and previous.units)
        and set(quantity.units).isdisjoint(previous.units)
        and get_match_level(quantity, previous) >= MatchLevel.IMPLIED
    )


def _is_resolved(match: QuantityMatch) -> bool:
    if match.quantity.is_reference:
        return True
    # A bound whose value occurs in the premise refers to that value, not to any larger one.
    return match.level >= (MatchLevel.POSSIBLE if match.quantity.direction else MatchLevel.SAME)


def _is_enclosing_endpoint(
    index: int, hypothesis_quantities: Sequence[Quantity], sources: Sequence[Quantity]
) -> bool:
    """Return whether the quantity at `index` ends a range that contains a single premise date."""
    if not (role := hypothesis_quantities[index].range_role):
        return False
    start_index = index - (role == "end")
    endpoints = hypothesis_quantities[start_index : start_index + 2]
    kinds = {endpoint.kind for endpoint in endpoints} - {"number"}
    # Two dates of the premise may be a range in words that the connectors do not cover.
    candidates = [source for source in sources if source.kind in kinds]
    return (
        len(candidates) == 1
        and not candidates[0].range_role
        and bool(find_enclosing_range(candidates[0], endpoints))
    )


def _get_lookup_keys(quantity: Quantity) -> list[Hashable]:
    """Return hash keys, at least one of which is shared by equal quantities."""
    values = [f"{value:.12g}" for value in quantity.values]
    return [*values, *quantity.dates, *filter(None, [quantity.name])]


def _find_best_match(target: Quantity, premise_quantities: Sequence[Quantity]) -> QuantityMatch:
    levels = {candidate: get_match_level(target, candidate) for candidate in premise_quantities}
    best_level = max(levels.values(), default=MatchLevel.MISSING)
    if best_level <= MatchLevel.MISSING:
        return QuantityMatch(target, MatchLevel.MISSING)
    return QuantityMatch(
        target,
        best_level,
        tuple(candidate for candidate, level in levels.items() if level == best_level),
    )


def _match_parts(target: Quantity, premise_quantities: Sequence[Quantity]) -> list[Quantity]:
    """Return the premise quantities that match the parts of `target`, if every part matches."""
    part_matches = [
        _find_best_match(part, premise_quantities).premise_quantities
        for part in target.parts
        if part.is_certain
    ]
    return (
        [candidate for sources in part_matches for candidate in sources]
        if all(part_matches)
        else []
    )


def _find_digit_groups(quantities: Sequence[Quantity]) -> Iterator[tuple[str, list[Quantity]]]:
    """Yield long digit sequences, whose grouping varies between texts: "+1 (555) 010-4477"."""
    groups: list[list[Quantity]] = []
    for quantity in quantities:
        if re.fullmatch(r"[\d\s]+", quantity.text):
            if not groups or quantity.start - groups[-1][-1].end > _MAX_DIGIT_GROUP_GAP:
                groups.append([])
            groups[-1].append(quantity)
    for group in groups:
        digits = "".join(piece for quantity in group for piece in quantity.text.split())
        if len(digits) >= _MIN_GROUPED_DIGITS:
            yield digits, group


def _classify_unmatched(
    target: Quantity, premise_quantities: Sequence[Quantity], unmatched_sources: Sequence[Quantity]
) -> QuantityMatch:
    conflicts = tuple(
        candidate
        for candidate in unmatched_sources
        if are_conflicting_quantities(target, candidate)
    )
    # An identifier is never the result of arithmetic, and negating both sides does not equate two.
    is_identifier = target.is_identifier and any(
        candidate.components and candidate.negated == target.negated for candidate in conflicts
    )
    if is_identifier:
        return QuantityMatch(target, MatchLevel.CONFLICT, conflicts)
    is_implicit_scale = target.is_rating_scale and not any(
        candidate.is_rating_scale or candidate.percentage for candidate in premise_quantities
    )
    if (
        target.negated
        or is_implicit_scale
        or is_derived(target, premise_quantities)
        or (conflicts and all(conflict.negated for conflict in conflicts))
    ):
        return QuantityMatch(target, MatchLevel.POSSIBLE)
    # "May to September" does not state July 2024, but it does not contradict it either.
    if conflicts and not is_in_undated_range(target, premise_quantities):
        return QuantityMatch(target, MatchLevel.CONFLICT, conflicts)
    return QuantityMatch(target, MatchLevel.MISSING)
