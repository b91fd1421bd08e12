from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.errors import InputError
from xentail.training.folds import assign_folds


@given(st.lists(st.integers(0, 40), min_size=5, unique=True), st.integers(2, 5), st.integers(0, 9))
def test_assign_folds_preserves_groups_and_stratifies_labels(sources, folds, seed):
    groups = sources * 3
    labels = [group % 3 for group in groups]
    fold_indices = assign_folds(labels, groups, folds, seed).tolist()
    assert len(set(zip(groups, fold_indices, strict=True))) == len(sources)
    assert set(fold_indices) == set(range(folds))
    counts = Counter(zip(labels, fold_indices, strict=True))
    for label in set(labels):
        sizes = [counts[label, fold] for fold in range(folds)]
        assert max(sizes) - min(sizes) <= 3


@pytest.mark.parametrize("folds", [1, 3])
def test_assign_folds_rejects_invalid_fold_count(folds):
    with pytest.raises(InputError, match=f"cannot make {folds} folds from 2"):
        assign_folds("aab", "xxy", folds)
