"""`Finding`, a difference between two versions, and its stable id."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from xentail.datatypes import Span
from xentail.documents.inputs import DocumentSpan
from xentail.text.composition import compose_text, restore_spans
from xentail.text.spans import create_span, merge_spans

# In descending order of severity.
FINDING_KIND_NAMES = {
    "conflict": "conflict",
    "untranslated": "untranslated",
    "only_in_a": "only in A",
    "only_in_b": "only in B",
}
FINDING_KINDS = tuple(FINDING_KIND_NAMES)


@dataclass(frozen=True)
class Finding:
    """A difference between two versions of a document.

    Attributes:
        kind: "only_in_a", "only_in_b", "conflict" or "untranslated".
        a: The sentence in version A, or None for "only_in_b" and "untranslated".
        b: The sentence in version B, or None for "only_in_a".
        reason: An explanation in one sentence.
        score: The probability that the difference is real.
        files: The paths of both documents, relative to the directory that contains both inputs.
        counterpart: For a finding with one side, the corresponding text of the other version.
        key: The key of the entry in a localization file.
        a_spans: The words of `a.text` that differ, if they were located.
        b_spans: The same for `b.text`.
        id_fields: What distinguishes the finding besides its sentences, such as a link's target.
        parts: For a missing section, a finding for each of its sentences.
    """

    kind: str
    a: DocumentSpan | None
    b: DocumentSpan | None
    reason: str
    score: float
    files: tuple[str, str]
    counterpart: DocumentSpan | None = None
    key: str | None = None
    a_spans: tuple[Span, ...] = ()
    b_spans: tuple[Span, ...] = ()
    id_fields: tuple[str, ...] = ()
    parts: tuple[Finding, ...] = ()

    @property
    def id(self) -> str:
        """A hash of the kind, the relative paths and the words. Line numbers do not affect it."""
        # The version keeps the id of a top-level file distinct from every format 1 id.
        return self._compute_hash({"version": 2, "paths": self.files})

    @property
    def format_1_id(self) -> str:
        """The id in accepted-findings format 1, which hashes file names without directories."""
        return self._compute_hash([PurePath(file).name for file in self.files])

    @property
    def sides(self) -> dict[str, DocumentSpan]:
        """The sentences that the finding has, under the keys "a" and "b"."""
        return {side: span for side, span in (("a", self.a), ("b", self.b)) if span}

    @property
    def quotations(self) -> list[tuple[DocumentSpan, tuple[Span, ...]]]:
        """The text of version A and of version B, if any, each with the words that differ."""
        a, b = self.a or self.counterpart, self.b or self.counterpart
        return [
            (sentence, spans)
            for sentence, spans in ((a, self.a_spans), (b, self.b_spans))
            if sentence
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the finding's JSON representation."""
        spans = {"a": self.a_spans, "b": self.b_spans}
        return {
            "id": self.id,
            "kind": self.kind,
            **({} if self.key is None else {"key": self.key}),
            **{
                side: sentence.to_dict() | {"spans": [span.to_dict() for span in spans[side]]}
                for side, sentence in self.sides.items()
            },
            **({"counterpart": self.counterpart.to_dict()} if self.counterpart else {}),
            "reason": self.reason,
            "score": self.score,
        }

    def _compute_hash(self, files: object) -> str:
        texts = [span and " ".join(span.text.split()) for span in (self.a, self.b)]
        fields = [self.kind, files, texts, *self.id_fields]
        return hashlib.sha256(json.dumps(fields).encode()).hexdigest()[:16]


def create_finding(
    kind: str,
    sentences: tuple[DocumentSpan | None, DocumentSpan | None],
    reason: str,
    files: tuple[str, str],
    *,
    score: float = 1.0,
    **fields: Any,
) -> Finding:
    """Return a finding for the `sentences` of A and B. A side not in `kind` is the counterpart."""
    a, b = sentences
    if kind == "conflict":
        return Finding(kind, a, b, reason, score, files, **fields)
    if kind == "only_in_a":
        return Finding(kind, a, None, reason, score, files, b, **fields)
    return Finding(kind, None, b, reason, score, files, a, **fields)


def describe_difference(
    noun: str, a_values: list[str], b_values: list[str], names: tuple[str, str]
) -> tuple[str, str]:
    """Return the kind and the reason for values, such as links, that only one version has."""
    a_text, b_text = ", ".join(a_values), ", ".join(b_values)
    if a_values and b_values:
        return "conflict", f"The {noun} differs: {a_text} against {b_text}."
    if a_values:
        return "only_in_a", f"{names[1]} lacks the {noun} {a_text}."
    return "only_in_b", f"{names[0]} lacks the {noun} {b_text}."


def locate_values(values: Iterable[str], text: str) -> tuple[Span, ...]:
    """Return the spans at which `values` first occur in `text`."""
    composed_text = compose_text(text)
    spans = (
        create_span(composed_text, start, start + len(value), 1.0)
        for value in map(compose_text, values)
        if (start := composed_text.find(value)) >= 0
    )
    return restore_spans(merge_spans(spans, composed_text), text)
