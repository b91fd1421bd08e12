"""A helper for the tests of `match_quantities`."""

from xentail.text.quantities import find_quantities, match_quantities


def get_lowest_match_level(text, hypothesis, languages):
    premise_quantities, hypothesis_quantities = map(
        find_quantities, (text, hypothesis), languages.split(), strict=True
    )
    matches = match_quantities(premise_quantities, hypothesis_quantities)
    certain_matches = [match for match in matches if match.quantity.is_certain]
    return min(match.level for match in certain_matches or matches)
