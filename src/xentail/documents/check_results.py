"""The result of `check`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xentail.documents.claims import STATUSES, Claim
from xentail.documents.outcome import Outcome
from xentail.documents.skipped import SkippedSpan
from xentail.formats.documents import Document
from xentail.verification.sentence_types import SentenceType


class ClaimSummary(Outcome):
    """The base class of results that count claims by status."""

    claims: Sequence[Claim]
    skipped: Sequence[SkippedSpan]
    threshold: float

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"<{type(self).__name__} {'passed' if self.passed else 'failed'}: {counts}>"

    @property
    def passed(self) -> bool:
        """Whether there is a claim, and the share of supported claims reaches `threshold`."""
        return bool(self.claims) and self.supported >= self.threshold

    @property
    def counts(self) -> dict[str, int]:
        """The number of claims with each of `STATUSES`."""
        return {name: sum(claim.status == name for claim in self.claims) for name in STATUSES}

    @property
    def supported(self) -> float:
        """The share of the claims that are supported, from 0 to 1. It is 0 without claims."""
        return self.counts["supported"] / max(len(self.claims), 1)


@dataclass(frozen=True, repr=False)
class CheckResult(ClaimSummary):
    """The result of `check`.

    The offsets of claims, evidence and skipped text index the caller's string if there is one
    (`Document.message`), and otherwise the extracted `Document.text`.

    Attributes:
        claims: The checked sentences, in order.
        skipped: What was not judged: parts of `document`, then parts and files of the sources.
        document: The checked document.
        sources: The documents that supply the evidence.
        threshold: The minimum `supported` for `passed`.
    """

    claims: tuple[Claim, ...]
    skipped: tuple[SkippedSpan, ...]
    document: Document
    sources: tuple[Document, ...]
    threshold: float = 1.0

    @property
    def refused(self) -> bool:
        """Whether the answer declines to answer, and makes no claim."""
        return not self.claims and any(span.reason == SentenceType.REFUSAL for span in self.skipped)

    def to_dict(self, texts: bool = False) -> dict[str, Any]:
        """Return the result's JSON representation.

        Args:
            texts: Whether to include the texts that the offsets refer to.
        """
        result = {
            "passed": self.passed,
            "supported": self.supported,
            "counts": self.counts,
            "refused": self.refused,
            "claims": [claim.to_dict() for claim in self.claims],
            "skipped": [span.to_dict() for span in self.skipped],
        }
        if texts:
            document, *sources = (
                {"file": document.name, "text": document.message or document.text}
                for document in (self.document, *self.sources)
            )
            result |= {"document": document, "sources": sources}
        return result
