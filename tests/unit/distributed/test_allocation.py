"""The division of a cluster's cores and GPUs among workers."""

import pytest

from xentail.distributed.allocation import Allocation, allocate_workers


@pytest.mark.parametrize(
    ("nodes", "core_count", "uses_gpu", "expected"),
    [
        ([{"CPU": 8, "GPU": 1}, {"CPU": 3}], 2, False, Allocation(5, 0)),
        ([{"CPU": 16, "GPU": 1}, {"CPU": 8}], 1, True, Allocation(4, 0.25)),
        ([{"CPU": 16, "GPU": 1}], 8, True, Allocation(2, 0.5)),
        ([{"CPU": 16, "GPU": 1}, {"CPU": 8, "GPU": 4}], 1, True, Allocation(10, 0.5)),
        ([{"CPU": 2, "GPU": 4}], 1, True, Allocation(2, 1)),
        ([{"CPU": 4}, {"GPU": 1}], 1, True, Allocation(0, 1)),
    ],
)
def test_allocate_workers_shares_gpus_without_idling_any(nodes, core_count, uses_gpu, expected):
    assert allocate_workers(nodes, core_count, uses_gpu) == expected
