"""Quantities that a word implies: "daily" for 24 hours, "doubled" for 100%."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files

from xentail.text.quantities.extraction import find_quantities
from xentail.text.quantities.lexicon import get_lexicon
from xentail.text.quantities.match_levels import MatchLevel, get_match_level
from xentail.text.quantities.matching import QuantityMatch
from xentail.text.quantities.quantity import Quantity


def find_implied_quantities(
    text: str, language: str | None, matches: Sequence[QuantityMatch]
) -> set[Quantity]:
    """Return the `MISSING` quantities of `matches` that a word in the premise `text` implies.

    The word is not checked to have the same referent as the quantity.
    """
    targets = [match.quantity for match in matches if match.level == MatchLevel.MISSING]
    if not targets:
        return set()
    stems = _build_number_stem_patterns(language)
    patterns_with_targets = [
        (pattern, [target for target in targets if _is_equal(target, quantity)])
        for quantity, pattern in _load_implied_patterns()
    ]
    for value in stems.keys() & {target.value for target in targets}:
        patterns_with_targets.append(
            (
                stems[value],
                [target for target in targets if target.kind == "number" and target.value == value],
            )
        )
    return {
        target
        for pattern, equal_targets in patterns_with_targets
        if equal_targets and re.search(pattern, text, re.IGNORECASE)
        for target in equal_targets
    }


@cache
def _build_number_stem_patterns(language: str | None) -> dict[float, str]:
    """Return patterns for words derived from a number: "dreijährig", "ventenne", "the nineties"."""
    lexicon = get_lexicon(language)
    stems = defaultdict(list)
    for (word, *other_keys), value in lexicon.numbers if lexicon else ():
        if len(word) >= 4 and not other_keys and 2 <= value < 100:
            stems[value].append(re.escape(word[:-1] if value > 10 else word))
    return {
        value: rf"\b(?:{'|'.join(alternatives)})\w{{2}}" for value, alternatives in stems.items()
    }


def _is_equal(target: Quantity, implied_quantity: Quantity) -> bool:
    are_comparable = (
        bool(target.units) == bool(implied_quantity.units) or implied_quantity.value == 0
    )
    return (
        are_comparable
        and get_match_level(replace(target, bound=None), implied_quantity) >= MatchLevel.IMPLIED
    )


@cache
def _load_implied_patterns() -> list[tuple[Quantity, str]]:
    table = tomllib.loads(files(__package__).joinpath("implied.toml").read_text("utf-8"))
    return [
        (find_quantities(quantity_text, "en")[0], rf"\b(?:{'|'.join(patterns)})\b")
        for quantity_text, patterns in table.items()
    ]
