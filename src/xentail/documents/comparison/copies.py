"""Reserves identical sentences of two documents for each other during alignment."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence

from xentail.text.length import estimate_text_length
from xentail.verification import SentenceChunk

# A sentence up to this length, such as "Yes.", depends on the preceding sentence of its line.
MAX_DEPENDENT_LENGTH = 16
# The number of a heading, which the sentence splitter separates in some languages only.
ENUMERATOR_PATTERN = re.compile(r"(?:[IVXLC]+\.|[A-Z]\.|(?:\d+\.)+)")


class CopyReservations:
    """Tracks which sentences must be aligned with an identical one.

    A text with m occurrences in A and n in B needs min(m, n) identical pairs. The caller selects
    the occurrences, and may align the surplus with other texts.

    Args:
        a: The sentences of the first document.
        b: The sentences of the second document.
    """

    def __init__(self, a: Sequence[SentenceChunk], b: Sequence[SentenceChunk]) -> None:
        self._a_keys, self._b_keys = list(_list_keys(a)), list(_list_keys(b))
        a_counts, b_counts = Counter(self._a_keys), Counter(self._b_keys)
        self._a_surplus, self._b_surplus = a_counts - b_counts, b_counts - a_counts

    def acquire_pair(self, i: int, j: int) -> bool:
        """Return whether sentence `i` of A may be aligned with `j` of B. If so, count the pair."""
        a_key, b_key = self._a_keys[i], self._b_keys[j]
        if a_key == b_key:
            return True
        if (a_key and not self._a_surplus[a_key]) or (b_key and not self._b_surplus[b_key]):
            return False
        self._a_surplus[a_key] -= 1
        self._b_surplus[b_key] -= 1
        return True

    def pair_remaining_copies(self, a_to_b: Mapping[int, int]) -> dict[int, int]:
        """Pair the identical sentences that are missing from `a_to_b`, in document order."""
        aligned_b_indices = set(a_to_b.values())
        queues: dict[str, deque[int]] = defaultdict(deque)
        for j, key in enumerate(self._b_keys):
            if key and j not in aligned_b_indices:
                queues[key].append(j)
        return {
            i: queues[key].popleft()
            for i, key in enumerate(self._a_keys)
            if i not in a_to_b and queues[key]
        }


def _list_keys(chunks: Sequence[SentenceChunk]) -> Iterator[str]:
    """Yield each text with normalized whitespace, or "" if only its position identifies it."""
    for index, chunk in enumerate(chunks):
        is_dependent = (
            index > 0
            and chunks[index - 1].line == chunk.line
            and estimate_text_length(chunk.text) <= MAX_DEPENDENT_LENGTH
        )
        is_enumerator = ENUMERATOR_PATTERN.fullmatch(chunk.text)
        yield "" if is_dependent or is_enumerator else " ".join(chunk.text.split())
