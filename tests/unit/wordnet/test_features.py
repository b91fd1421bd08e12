from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from xentail.wordnet import FEATURE_NAMES
from xentail.wordnet.features import MAX_SIMILARITIES, align


def test_feature_names_match_measure_order():
    assert tuple(measure.__name__ for measure in MAX_SIMILARITIES) == FEATURE_NAMES


@given(arrays(float, (3, 4), elements=st.floats(0, 1)))
def test_align_maximizes_score_sum(matrix):
    max_sum = max(matrix[range(3), list(order)].sum() for order in permutations(range(4), 3))
    assert sum(score for *_, score in align(matrix)) == pytest.approx(max_sum)
