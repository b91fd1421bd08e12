"""Multilingual extraction and matching of numbers, measurements, dates and times."""

from xentail.text.quantities.date_ranges import find_enclosing_range
from xentail.text.quantities.extraction import find_quantities
from xentail.text.quantities.implied import find_implied_quantities
from xentail.text.quantities.match_levels import (
    MatchLevel,
    are_conflicting_quantities,
    are_opposite_bounds,
)
from xentail.text.quantities.matching import QuantityMatch, match_quantities
from xentail.text.quantities.mismatch import has_changed_numbers
from xentail.text.quantities.quantity import Date, Quantity

__all__ = [
    "Date",
    "MatchLevel",
    "Quantity",
    "QuantityMatch",
    "are_conflicting_quantities",
    "are_opposite_bounds",
    "find_enclosing_range",
    "find_implied_quantities",
    "find_quantities",
    "has_changed_numbers",
    "match_quantities",
]
