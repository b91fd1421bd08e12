"""Inter-annotator agreement metrics.

`counts[item][category]` is the number of graders who assigned that category to that item.
"""

from collections.abc import Sequence
from fractions import Fraction

type CountMatrix = Sequence[Sequence[int]]

# The inclusive upper bound of each band, from Landis and Koch (1977).
_BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


def compute_observed_agreement(counts: CountMatrix) -> Fraction:
    """Return the probability that two graders of an item assigned the same category."""
    return sum(map(_compute_item_agreement, counts), Fraction()) / len(counts)


def compute_specific_agreement(counts: CountMatrix, category: int) -> float | None:
    """Return the probability that a second grader also assigned `category`, or None if unused."""
    pair_count = sum(row[category] * (sum(row) - 1) for row in counts)
    agreeing_count = sum(row[category] * (row[category] - 1) for row in counts)
    return agreeing_count / pair_count if pair_count else None


def compute_fleiss_kappa(counts: CountMatrix) -> float | None:
    """Return Fleiss' kappa, or None if only one category is used.

    Items have equal weight, and can have different numbers of graders (at least two). The
    arithmetic is exact, so that a kappa on a band's boundary is classified correctly.
    """
    proportions = [[Fraction(count, sum(row)) for count in row] for row in counts]
    expected = sum((sum(column) / len(counts)) ** 2 for column in zip(*proportions, strict=True))
    if expected == 1:
        return None
    return float((compute_observed_agreement(counts) - expected) / (1 - expected))


def compute_category_kappa(counts: CountMatrix, category: int) -> float | None:
    """Return Fleiss' kappa for `category` against all other categories."""
    return compute_fleiss_kappa([(row[category], sum(row) - row[category]) for row in counts])


def get_landis_koch_band(kappa: float) -> str:
    """Return the interpretation of `kappa`, from "poor" to "almost perfect"."""
    if kappa < 0:
        return "poor"
    return next((band for upper_bound, band in _BANDS if kappa <= upper_bound), "almost perfect")


def _compute_item_agreement(row: Sequence[int]) -> Fraction:
    grader_count = sum(row)
    return Fraction(sum(count * (count - 1) for count in row), grader_count * (grader_count - 1))
