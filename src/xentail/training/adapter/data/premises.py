"""The premise of an answer: its question, and the passage sentences that fit."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

QUESTION_PREFIX = "Question: "


def format_premise(question: str | None, passages: str) -> str:
    """Return the premise that the adapter is trained to read."""
    return f"{QUESTION_PREFIX}{question} Source: {passages}" if question else passages


def flatten_record(value: object, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield `key path: value.` for each leaf of the JSON `value`. Array indices are omitted."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from flatten_record(child, (*path, key))
    elif isinstance(value, list):
        for child in value:
            yield from flatten_record(child, path)
    else:
        text = " ".join(value.split()) if isinstance(value, str) else json.dumps(value)
        yield f"{' '.join(path)}: {text}{'' if text.endswith(('.', '!', '?')) else '.'}"


def extract_terms(text: str) -> set[str]:
    """Return the first five characters of each word, and each Han character."""
    return {word[:5] for word in re.findall(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+", text.lower())}


class SentenceSelector:
    """Selects the sentences of one source that overlap most with a hypothesis."""

    def __init__(self, sentences: Sequence[str]) -> None:
        self._terms = [extract_terms(sentence) for sentence in sentences]
        counts = Counter(term for terms in self._terms for term in terms)
        self._weights = {term: math.log(1 + len(sentences) / n) for term, n in counts.items()}

    def select_indices(self, hypothesis: str, lengths: Sequence[int], budget: int) -> list[int]:
        """Return the sorted indices of sentences whose `lengths` total at most `budget`.

        A term's weight decays each time a selected sentence has it, so every term of the
        hypothesis is covered before any is repeated, and supported words stay supported.
        """
        if sum(lengths) <= budget:
            return list(range(len(lengths)))
        weights = {t: self._weights[t] for t in extract_terms(hypothesis) if t in self._weights}
        candidates = {index: weights.keys() & terms for index, terms in enumerate(self._terms)}
        selected = []
        while candidates := {i: terms for i, terms in candidates.items() if lengths[i] <= budget}:
            best = max(candidates, key=lambda i: math.fsum(map(weights.__getitem__, candidates[i])))
            for term in candidates.pop(best):
                weights[term] *= 0.25
            selected.append(best)
            budget -= lengths[best]
        return sorted(selected)
