"""Divides a cluster's cores and GPUs among workers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# One worker cannot keep a GPU busy, as most of its time goes to text processing. Each has its own
# copy of the models, and Ray does not know a GPU's memory, so their number is bounded.
MAX_WORKERS_PER_GPU = 4


@dataclass(frozen=True)
class Allocation:
    """The number of workers that fit in a cluster, and the fraction of a GPU that each gets."""

    worker_count: int
    gpu_share: float


def allocate_workers(
    nodes: Sequence[Mapping[str, float]], core_count: int, uses_gpu: bool
) -> Allocation:
    """Fit workers with `core_count` cores each on `nodes`, which are Ray's resource mappings.

    The node with the fewest cores for each GPU decides the share, so that no GPU is left idle.
    """
    capacities = [
        (int(node.get("CPU", 0) // core_count), int(node.get("GPU", 0))) for node in nodes
    ]
    if not uses_gpu:
        return Allocation(sum(slots for slots, _ in capacities), 0)
    ratios = [max(slots // gpus, 1) for slots, gpus in capacities if slots and gpus]
    workers_per_gpu = min(*ratios, MAX_WORKERS_PER_GPU) if ratios else 1
    worker_count = sum(min(slots, gpus * workers_per_gpu) for slots, gpus in capacities)
    return Allocation(worker_count, 1 / workers_per_gpu)
