"""Sliding windows for pairs that exceed a model's maximum sequence length."""

from collections.abc import Sequence

import numpy as np

SPECIAL_TOKEN_COUNT = 3
OVERLAP_FRACTION = 0.25

type TokenIds = list[int]


def split_pair(
    premise: TokenIds, hypothesis: TokenIds, max_sequence_length: int
) -> list[list[tuple[TokenIds, TokenIds]]]:
    """Return, for each window of `hypothesis`, its pairing with each window of `premise`."""
    capacity = max_sequence_length - SPECIAL_TOKEN_COUNT
    return [
        [(part, window) for part in _split_windows(premise, capacity - len(window))]
        for window in _split_windows(hypothesis, max(capacity // 2, capacity - len(premise)))
    ]


def select_decisive_row(log_probabilities: np.ndarray, groups: Sequence[range]) -> int:
    """Return the index of the row that determines a pair's label.

    Each hypothesis window takes its least neutral row, and the least entailed of those is selected.

    Args:
        log_probabilities: A row for each pairing of windows.
        groups: For each hypothesis window, the indices of its rows.
    """
    # The second label is neutral, or no_entailment in a two-way model.
    candidates = [min(rows, key=lambda row: log_probabilities[row, 1]) for rows in groups]
    return min(candidates, key=lambda row: log_probabilities[row, 0])


def _split_windows(token_ids: TokenIds, size: int) -> list[TokenIds]:
    last_start = max(len(token_ids) - size, 0)
    stride = max(int(size * (1 - OVERLAP_FRACTION)), 1)
    return [
        token_ids[start : start + size] for start in [*range(0, last_start, stride), last_start]
    ]
