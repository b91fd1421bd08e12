"""Training examples, their labels, the held-out split and the dataset file."""

import hashlib
import json
import lzma
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

# A label is a bit mask of the classes that it allows, so a two-way corpus has partial labels.
ENTAILMENT = 1
NEUTRAL = 2
CONTRADICTION = 4
NOT_ENTAILMENT = NEUTRAL | CONTRADICTION
UNLABELED = ENTAILMENT | NOT_ENTAILMENT

HELD_OUT_PERCENT = 15

type Span = tuple[int, int, int]
"""The start offset, the end offset and the label of a range of characters."""


class AnnotatedText(NamedTuple):
    """A text and its error spans. Characters outside `spans` are supported."""

    text: str
    spans: tuple[Span, ...] = ()


class Example(NamedTuple):
    """One input of the model, with its labels.

    Attributes:
        corpus: The corpus that the text comes from.
        variant: How the example was derived from it: "original", "translated", an edit's name.
        group: The key that `is_held_out` splits on.
        languages: The premise's language and the hypothesis's.
        premise: The first sequence.
        hypothesis: The second sequence.
        label: The label of the sequence head.
        spans: The errors in `hypothesis`. None if their positions are unknown, in which case
            `label` is weak supervision: at least one token has it.
        item_id: Identifies the runs of one answer, or the language versions of one NLI pair.
        is_distilled: Whether the teachers' probabilities are a target too.
    """

    corpus: str
    variant: str
    group: str
    languages: tuple[str, str]
    premise: str
    hypothesis: str
    label: int
    spans: tuple[Span, ...] | None = None
    item_id: str = ""
    is_distilled: bool = False


def create_group(corpus: str, key: str) -> str:
    """Return the group of the rows of `corpus` that share `key`, an ID or a text."""
    return hashlib.sha256(f"{corpus}\n{' '.join(key.split())}".encode()).hexdigest()[:12]


def is_held_out(group: str) -> bool:
    """Return whether training skips `group`, a result of `create_group`."""
    return int(group, 16) % 100 < HELD_OUT_PERCENT


def derive_label(spans: Iterable[Span]) -> int:
    """Return the sequence label that a hypothesis's error `spans` imply."""
    labels = {label for _, _, label in spans}
    if not labels:
        return ENTAILMENT
    if CONTRADICTION in labels:
        return CONTRADICTION
    return NEUTRAL if labels == {NEUTRAL} else NOT_ENTAILMENT


def join_texts(texts: Iterable[AnnotatedText], separator: str = " ") -> AnnotatedText:
    """Concatenate `texts`, shifting their spans."""
    parts: list[str] = []
    spans: list[Span] = []
    offset = 0
    for text, text_spans in texts:
        parts.append(text)
        spans += [(start + offset, end + offset, label) for start, end, label in text_spans]
        offset += len(text) + len(separator)
    return AnnotatedText(separator.join(parts), tuple(spans))


def read_json_lines(path: Path) -> list[Any]:
    """Read a JSON Lines file, decompressing it if its suffix is `.xz`."""
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        return [json.loads(line) for line in file]


def read_examples(path: Path) -> list[Example]:
    """Read a file that `write_examples` wrote."""
    return [
        Example(
            corpus,
            variant,
            group,
            tuple(languages),
            premise,
            hypothesis,
            label,
            None if spans is None else tuple(map(tuple, spans)),
            *fields,
        )
        for corpus, variant, group, languages, premise, hypothesis, label, spans, *fields in (
            read_json_lines(path)
        )
    ]


def write_examples(examples: Iterable[Example], path: Path) -> None:
    """Write `examples` as xz-compressed JSON Lines, one array per example."""
    with lzma.open(path, "wt", encoding="utf-8", preset=2) as file:
        # The examples of a group share most of their text, so adjacent ones compress well.
        for example in sorted(examples, key=lambda example: (example.corpus, example.group)):
            file.write(json.dumps(example, ensure_ascii=False, separators=(",", ":")) + "\n")
