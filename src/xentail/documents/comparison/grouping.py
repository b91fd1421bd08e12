"""Many-to-many sentence alignment, by dynamic programming around one-to-one anchors.

Each run of anchors that is in the same order in both documents is solved separately, so a moved
section stays aligned and the time is linear in the number of sentences.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from more_itertools import split_when

from xentail.runtime import SentenceEmbedding

MAX_GROUP_SIDE = 4
MAX_GROUP_ANCHORS = 2
# A word adds to its group's score if its best cosine similarity on the other side is higher.
BASELINE_SIMILARITY = 0.5
# The cost of each sentence after the first pair, as a share of the group's word weight.
EXTRA_SENTENCE_PENALTY = 0.02


class SentenceGroup(NamedTuple):
    """Consecutive sentences of document A that correspond to consecutive sentences of B."""

    a: range
    b: range


@dataclass(frozen=True)
class GroupingSide:
    """The sentences of one document.

    Attributes:
        embeddings: An embedding for each sentence.
        block_ids: The block of each sentence. No group crosses a block boundary.
    """

    embeddings: Sequence[SentenceEmbedding]
    block_ids: Sequence[int]


class _Path(NamedTuple):
    score: float
    group: SentenceGroup
    previous: _Path | None


def group_sentences(
    a: GroupingSide, b: GroupingSide, anchors: Mapping[int, int]
) -> list[SentenceGroup]:
    """Extend a one-to-one alignment to split and merged sentences.

    Args:
        a: The first document.
        b: The second document.
        anchors: The index in `b` of each aligned sentence of `a`.

    Returns:
        The groups that have more than one sentence on a side, in the order of `a`.
    """
    b_ranks = {j: rank for rank, j in enumerate(sorted(anchors.values()))}
    runs = split_when(sorted(anchors.items()), lambda x, y: b_ranks[y[1]] != b_ranks[x[1]] + 1)
    return [
        group
        for run in runs
        for group in _solve_run(a, b, run, anchors, b_ranks)
        if len(group.a) + len(group.b) > 2
    ]


def _solve_run(
    a: GroupingSide,
    b: GroupingSide,
    run: Sequence[tuple[int, int]],
    a_anchors: Mapping[int, int],
    b_anchors: Mapping[int, int],
) -> list[SentenceGroup]:
    """Return the disjoint groups that cover the anchors of `run` with the highest total score."""

    @cache
    def match_words(is_a: bool, index: int, other_index: int) -> np.ndarray:
        side, other = (a, b) if is_a else (b, a)
        return side.embeddings[index].match_words([other.embeddings[other_index]])[0]

    def score_group(group: SentenceGroup) -> float:
        extra_count = len(group.a) + len(group.b) - 2
        baseline = BASELINE_SIMILARITY + EXTRA_SENTENCE_PENALTY * extra_count
        return sum(
            (np.max([match_words(side is a, index, other) for other in others], axis=0) - baseline)
            @ side.embeddings[index].word_weights
            for side, indices, others in ((a, *group), (b, *group[::-1]))
            for index in indices
        )

    # paths[n] has the best path that covers n anchors, for each last group.
    paths = [[_Path(0.0, SentenceGroup(range(0), range(0)), None)]]
    for end in range(1, len(run) + 1):
        paths.append([])
        for start in range(max(end - MAX_GROUP_ANCHORS, 0), end):
            (a_first, b_first), (a_last, b_last) = run[start], run[end - 1]
            a_ranges = _extend_range(a, a_first, a_last, a_anchors)
            b_ranges = _extend_range(b, b_first, b_last, b_anchors)
            for group in map(SentenceGroup._make, product(a_ranges, b_ranges)):
                predecessors = [
                    path
                    for path in paths[start]
                    if path.group.a.stop <= group.a.start and path.group.b.stop <= group.b.start
                ]
                best = max(predecessors, key=lambda path: path.score)
                paths[end].append(_Path(best.score + score_group(group), group, best))
    groups = []
    path = max(paths[-1], key=lambda path: path.score)
    while path.previous:
        groups.append(path.group)
        path = path.previous
    return groups[::-1]


def _extend_range(
    side: GroupingSide, first: int, last: int, anchors: Mapping[int, int]
) -> Iterator[range]:
    """Yield each range within one block that adds only unaligned sentences to `first..last`."""
    block_ids = side.block_ids
    if block_ids[first] != block_ids[last]:
        return

    def count_free_sentences(index: int, step: int) -> int:
        for distance in range(1, MAX_GROUP_SIDE):
            other = index + step * distance
            is_outside = not 0 <= other < len(block_ids) or block_ids[other] != block_ids[index]
            if is_outside or other in anchors:
                return distance - 1
        return MAX_GROUP_SIDE - 1

    for before in range(count_free_sentences(first, -1) + 1):
        for after in range(count_free_sentences(last, 1) + 1):
            if len(indices := range(first - before, last + after + 1)) <= MAX_GROUP_SIDE:
                yield indices
