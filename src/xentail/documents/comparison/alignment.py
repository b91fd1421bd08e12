"""Sentence alignment of two documents that tolerates split, merged and moved sentences."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from xentail.documents.comparison.copies import ENUMERATOR_PATTERN, CopyReservations
from xentail.documents.comparison.grouping import GroupingSide, group_sentences
from xentail.text.length import estimate_text_length
from xentail.verification import RetrievalResult, SourceIndex

# A candidate's score is its similarity plus a bonus for each adjacent aligned pair.
MIN_ALIGNMENT_SCORE = 0.56
NEIGHBOR_BONUS = 0.1
# Similarity is unreliable for short sentences such as headings, so their neighbors count more.
MAX_SHORT_LENGTH = 32
SHORT_NEIGHBOR_BONUS = 0.2
MIN_SHORT_ALIGNMENT_SCORE = 0.35
# Candidates from corresponding blocks are aligned first, unless another scores this much higher.
BLOCK_BONUS = 0.25
# The coverage that another sentence must add to count as a part of a split sentence.
MIN_SPLIT_COVERAGE_GAIN = 0.03

type _Candidates = list[tuple[int, ...]]
"""For each sentence, the indices of similar sentences in the other document, the best first."""


@dataclass(frozen=True)
class SentenceAlignment:
    """One sentence's matches in the other document.

    Attributes:
        aligned_index: Its match in the one-to-one alignment, or None if it is unaligned.
        retrieval: The sentences that cover it, starting with `aligned_index` if there is one.
        group: If it is split or merged, its group's sentences in its own and in the other document.
        context_indices: If it is unaligned, the matches of its neighbors in the same block, into
            which it may have been merged.
        extended_match: Its match with the adjacent unaligned sentences of that block, if there are
            any. They may have been merged into it.
    """

    aligned_index: int | None
    retrieval: RetrievalResult
    group: tuple[range, range] | None = None
    context_indices: tuple[int, ...] = ()
    extended_match: range | None = None

    @property
    def matched_indices(self) -> list[int]:
        """The retrieved sentences, the best first, and its group's other side or its context."""
        other_indices = self.group[1] if self.group else self.context_indices
        return list(dict.fromkeys([*self.retrieval.sentence_indices, *other_indices]))


def align_sentences(
    a: SourceIndex,
    b: SourceIndex,
    block_ids: Sequence[Sequence[int]] | None = None,
    is_aligned: bool = False,
) -> tuple[list[SentenceAlignment], list[SentenceAlignment]]:
    """Align two documents.

    Args:
        a: The first document.
        b: The second document.
        block_ids: The block of each sentence of `a` and of `b`. By default each line is a block.
        is_aligned: Whether two single sentences correspond however dissimilar they are.

    Returns:
        An alignment for each sentence of `a`, and for each sentence of `b`.
    """
    a_candidates, b_candidates = _retrieve_candidates(a, b), _retrieve_candidates(b, a)
    candidate_pairs = {(i, j) for i, indices in enumerate(a_candidates) for j in indices}
    candidate_pairs |= {(i, j) for j, indices in enumerate(b_candidates) for i in indices}
    is_forced = is_aligned and len(a.texts) == len(b.texts) == 1
    a_ids, b_ids = block_ids or ([chunk.line for chunk in side.chunks] for side in (a, b))
    a_to_b = {0: 0} if is_forced else _align_one_to_one(a, b, candidate_pairs, a_ids, b_ids)
    groups = group_sentences(
        GroupingSide(a.embeddings, a_ids), GroupingSide(b.embeddings, b_ids), a_to_b
    )
    a_groups = {i: (group.a, group.b) for group in groups for i in group.a}
    b_groups = {j: (group.b, group.a) for group in groups for j in group.b}
    b_to_a = {j: i for i, j in a_to_b.items()}
    a_unaligned = _group_unaligned_sentences(a_to_b, a_candidates)
    b_unaligned = _group_unaligned_sentences(b_to_a, b_candidates)
    return (
        list(_create_alignments(a, b, a_to_b, a_candidates, b_unaligned, a_groups, (a_ids, b_ids))),
        list(_create_alignments(b, a, b_to_a, b_candidates, a_unaligned, b_groups, (b_ids, a_ids))),
    )


def _retrieve_candidates(source: SourceIndex, target: SourceIndex) -> _Candidates:
    results = map(target.retrieve_sentences, source.texts, source.embeddings, strict=True)
    return [(*result.sentence_indices, *result.alternative_indices) for result in results]


def _align_one_to_one(
    a: SourceIndex,
    b: SourceIndex,
    candidate_pairs: set[tuple[int, int]],
    a_block_ids: Sequence[int],
    b_block_ids: Sequence[int],
) -> dict[int, int]:
    """Align twice. The first alignment shows which blocks correspond."""

    @cache
    def compute_similarity(i: int, j: int) -> float:
        forward = b.compute_similarities(a.texts[i], a.embeddings[i], [j]).relevance[0]
        backward = a.compute_similarities(b.texts[j], b.embeddings[j], [i]).relevance[0]
        return float(forward + backward) / 2

    votes: Counter[tuple[int, int]] = Counter()
    for i, j in _align_greedily(a, b, candidate_pairs, compute_similarity, lambda *_: 0).items():
        votes[a_block_ids[i], b_block_ids[j]] += len(a.texts[i])
    a_to_b_block: dict[int, int] = {}
    paired_b_blocks = set()
    for (a_block, b_block), _ in votes.most_common():
        if a_block not in a_to_b_block and b_block not in paired_b_blocks:
            a_to_b_block[a_block] = b_block
            paired_b_blocks.add(b_block)

    def get_block_bonus(i: int, j: int) -> float:
        return BLOCK_BONUS * (a_to_b_block.get(a_block_ids[i]) == b_block_ids[j])

    return _align_greedily(a, b, candidate_pairs, compute_similarity, get_block_bonus)


def _align_greedily(
    a: SourceIndex,
    b: SourceIndex,
    candidate_pairs: set[tuple[int, int]],
    compute_similarity: Callable[[int, int], float],
    get_priority_bonus: Callable[[int, int], float],
) -> dict[int, int]:
    """Align one to one in descending order of score, rescoring the neighbors of each new pair.

    A sentence with an exact copy in the other document is aligned with it, whatever the scores.
    """
    reservations = CopyReservations(a.chunks, b.chunks)
    a_count, b_count = len(a.texts), len(b.texts)
    # Sentinels give the first and the last pair a neighbor bonus.
    a_to_b, aligned_b_indices = {-1: -1, a_count: b_count}, {-1, b_count}
    heap: list[tuple[float, int, int]] = []

    a_enumerators, b_enumerators = (
        {index for index, text in enumerate(side.texts) if ENUMERATOR_PATTERN.fullmatch(text)}
        for side in (a, b)
    )

    def get_neighbors(i: int, j: int, step: int) -> tuple[int, int]:
        """Return the adjacent pair, passing over an enumerator that only one side separates."""
        i, j = i + step, j + step
        if (i in a_enumerators) == (j in b_enumerators):
            return i, j
        return (i + step, j) if i in a_enumerators else (i, j + step)

    def push_candidate(i: int, j: int) -> None:
        if i in a_to_b or j in aligned_b_indices:
            return
        if (i in a_enumerators) != (j in b_enumerators):
            return
        neighbor_count = sum(
            a_to_b.get(a_index) == b_index
            for a_index, b_index in (get_neighbors(i, j, -1), get_neighbors(i, j, 1))
        )
        is_short = max(map(estimate_text_length, (a.texts[i], b.texts[j]))) <= MAX_SHORT_LENGTH
        bonus = SHORT_NEIGHBOR_BONUS if is_short else NEIGHBOR_BONUS
        score = compute_similarity(i, j) + bonus * neighbor_count
        min_score = (
            MIN_SHORT_ALIGNMENT_SCORE if is_short and neighbor_count else MIN_ALIGNMENT_SCORE
        )
        if score >= min_score:
            heapq.heappush(heap, (-score - get_priority_bonus(i, j), i, j))

    for i, j in candidate_pairs | {get_neighbors(-1, -1, 1), get_neighbors(a_count, b_count, -1)}:
        push_candidate(i, j)
    while heap:
        _, i, j = heapq.heappop(heap)
        if i not in a_to_b and j not in aligned_b_indices and reservations.acquire_pair(i, j):
            a_to_b[i] = j
            aligned_b_indices.add(j)
            push_candidate(*get_neighbors(i, j, -1))
            push_candidate(*get_neighbors(i, j, 1))
    del a_to_b[-1], a_to_b[a_count]
    return a_to_b | reservations.pair_remaining_copies(a_to_b)


def _group_unaligned_sentences(
    mapping: dict[int, int], candidates: _Candidates
) -> dict[int, list[int]]:
    """Group the sentences missing from `mapping` by their best candidate in the other document."""
    groups = defaultdict(list)
    for index, indices in enumerate(candidates):
        if index not in mapping:
            groups[indices[0]].append(index)
    return groups


def _create_alignments(
    source: SourceIndex,
    target: SourceIndex,
    mapping: dict[int, int],
    candidates: _Candidates,
    unaligned_targets: dict[int, list[int]],
    groups: dict[int, tuple[range, range]],
    block_id_pair: tuple[Sequence[int], Sequence[int]],
) -> Iterator[SentenceAlignment]:
    block_ids, target_block_ids = block_id_pair
    aligned_targets = set(mapping.values())
    for index, (text, embedding) in enumerate(zip(source.texts, source.embeddings, strict=True)):
        aligned_index = mapping.get(index)
        context: tuple[int, ...] = ()
        extended_match = None
        if aligned_index is None:
            neighbors = [other for other in (index - 1, index + 1) if other in mapping]
            indices = {*candidates[index], *(mapping[other] for other in neighbors)}
            context = tuple(
                mapping[other] for other in neighbors if block_ids[other] == block_ids[index]
            )
        else:
            window = range(aligned_index - 1, aligned_index + 2)
            indices = {*window, *unaligned_targets.get(index, ())}
            extended_match = _extend_match(aligned_index, aligned_targets, target_block_ids)
        valid_indices = sorted(other for other in indices if 0 <= other < len(target.texts))
        similarities = target.compute_similarities(text, embedding, valid_indices)
        retrieval = similarities.select_sentences(aligned_index, MIN_SPLIT_COVERAGE_GAIN)
        yield SentenceAlignment(
            aligned_index, retrieval, groups.get(index), context, extended_match
        )


def _extend_match(index: int, aligned_indices: set[int], block_ids: Sequence[int]) -> range | None:
    """Return `index` with its unaligned neighbors in the same block, or None if it has none."""
    has_previous, has_next = (
        0 <= other < len(block_ids)
        and other not in aligned_indices
        and block_ids[other] == block_ids[index]
        for other in (index - 1, index + 1)
    )
    return range(index - has_previous, index + 1 + has_next) if has_previous or has_next else None
