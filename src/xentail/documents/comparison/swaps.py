"""Detection of neighboring strings whose translations are swapped.

Two short strings often differ in one word, which the entailment models can miss. The sentence
encoder still shows that each translation is closer to the other source.
"""

from collections.abc import Mapping, Sequence

import numpy as np

# Comparing every pair of a file takes quadratic time and produces false findings.
MAX_SWAP_DISTANCE = 3
# Both crossed cosine similarities must exceed both straight ones by this much. The highest margin
# among 12,930 pairs of neighboring strings in Django's catalogs (dev split, 11 languages) is 0.06.
MIN_SWAP_MARGIN = 0.1

type SwapWindow = tuple[tuple[str, str], ...]
"""The source and target of a string, followed by those of its predecessors, the nearest first."""


def list_swap_windows(texts: Sequence[tuple[str, str]]) -> list[SwapWindow]:
    """Return a window for each source and target in `texts`."""
    return [
        tuple(reversed(texts[max(index - MAX_SWAP_DISTANCE, 0) : index + 1]))
        for index in range(len(texts))
    ]


def find_swap_distance(window: SwapWindow, vectors: Mapping[str, np.ndarray]) -> int:
    """Return the index in `window` of the string that its first one is swapped with, or 0.

    Args:
        window: The strings.
        vectors: The unit vector of each text in `window`.
    """
    sources, targets = (np.stack([vectors[pair[side]] for pair in window]) for side in (0, 1))
    similarities = sources @ targets.T
    crossed = np.minimum(similarities[0], similarities[:, 0])
    straight = np.maximum(similarities.diagonal(), similarities[0, 0])
    margins = crossed - straight
    return int(margins.argmax()) if margins.max() > MIN_SWAP_MARGIN else 0
