from itertools import product

import pytest

from xentail.reproduce import castillo
from xentail.reproduce.castillo_datasets import EXPANDED, SPANISH, UNEXPANDED


def test_expansion_table_reports_gain_and_exact_mcnemar_p_value():
    correct_counts = {EXPANDED: 12, SPANISH: 4, UNEXPANDED: 14}
    outcomes = {
        (task, name, "full", classifier): [index < correct_count for index in range(20)]
        for task, classifier in product(castillo.TABLE_NAME_BY_TASK, castillo.CLASSIFIERS)
        for name, correct_count in correct_counts.items()
    }
    table = castillo.build_expansion_table(outcomes)

    # With n discordant pairs that all favor one system, the two-sided p-value is 2 / 2**n.
    for baseline, gain, p_value in (SPANISH, 40, 2 / 2**8), (UNEXPANDED, -10, 2 / 2**2):
        row = table.rows[f"over {baseline}, two-way SVM"]
        assert (row["gain"].reproduced, row["p"].reproduced) == pytest.approx((gain, p_value))
        assert row["from"].reproduced < gain < row["to"].reproduced
    over_spanish, over_unexpanded = castillo.summarize_expansion(table)
    assert over_spanish.endswith("in 4 of 4 comparisons, and loses in 0.")
    assert over_unexpanded.endswith("in 0 of 4 comparisons, and loses in 0.")
