import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail import InputError
from xentail.resources.batching import iterate_batches


@given(st.lists(st.integers(0, 15)))
def test_iterate_batches_keeps_order_within_limits(sizes):
    batches = list(iterate_batches(sizes, max_count=3, max_size=10, get_size=int))
    assert [size for batch in batches for size in batch] == sizes
    assert all(len(batch) == 1 or (1 < len(batch) <= 3 and sum(batch) <= 10) for batch in batches)


def test_iterate_batches_yields_partial_batch_before_input_error():
    def iterate_then_fail():
        yield from "abc"
        raise InputError("truncated")

    batches = iterate_batches(iterate_then_fail(), max_count=2, max_size=10, get_size=len)
    assert [next(batches), next(batches)] == [["a", "b"], ["c"]]
    with pytest.raises(InputError, match="truncated"):
        next(batches)
