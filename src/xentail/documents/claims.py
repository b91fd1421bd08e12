"""A checked sentence with its verdict, its evidence and its warnings."""

import reprlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from xentail.datatypes import Span, Verdict
from xentail.documents.inputs import DocumentSpan

STATUSES = ("supported", "contradicted", "unsupported")

_TEXT_REPR = reprlib.Repr(maxstring=70)


@dataclass(frozen=True)
class EvidenceSpan(DocumentSpan):
    """A source sentence that is cited for a claim.

    Attributes:
        source: The index of its document in `CheckResult.sources`.
        label: The engine's label for the passage and the claim.
        score: The probability of `label`.
    """

    source: int
    label: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        """Return the evidence's JSON representation."""
        return super().to_dict() | {"source": self.source, "label": self.label, "score": self.score}


class ClaimWarning(NamedTuple):
    """A problem that does not change a claim's status: "sources_disagree" or "wrong_citation"."""

    kind: str
    message: str


@dataclass(frozen=True, repr=False)
class Claim(DocumentSpan):
    """A checked sentence.

    Attributes:
        verdict: Its verdict. Unless it is supported, `reasons` has one sentence that says why. The
            engine's own reasons are in `details["engine_reasons"]`.
        evidence: The source sentences, the most relevant first.
        warnings: Disagreeing sources and wrong citations.
    """

    verdict: Verdict
    evidence: tuple[EvidenceSpan, ...]
    warnings: tuple[ClaimWarning, ...] = ()

    def __repr__(self) -> str:
        return f"<Claim {self}: {self.status} {_TEXT_REPR.repr(self.text)}>"

    @property
    def label(self) -> str:
        """The verdict's three-way label."""
        return self.verdict.label

    @property
    def status(self) -> str:
        """One of `STATUSES`. An entailment below the judge's `min_confidence` is unsupported."""
        if self.label == "entailment" and not self.verdict.unsure:
            return "supported"
        return "contradicted" if self.label == "contradiction" else "unsupported"

    @property
    def spans(self) -> tuple[Span, ...]:
        """The unsupported words, if they could be located, with offsets into `text`."""
        return self.verdict.spans

    def to_dict(self) -> dict[str, Any]:
        """Return the claim's JSON representation."""
        return {
            **super().to_dict(),
            "status": self.status,
            **self.verdict.to_dict(),
            "evidence": [span.to_dict() for span in self.evidence],
            "warnings": [warning._asdict() for warning in self.warnings],
        }
