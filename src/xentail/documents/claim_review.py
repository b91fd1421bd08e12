"""Applies the literal check to a verified claim, and explains its verdict in one sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from xentail.datatypes import Span
from xentail.documents.claims import Claim, ClaimWarning
from xentail.documents.literals import Literal, LiteralIndex, find_literals, get_surrounding_text
from xentail.formats.documents import Document
from xentail.text.spans import merge_spans

# The share of the entailment probability that a failed literal check leaves.
LITERAL_VETO_FACTOR = 0.1


class ClaimReviewer:
    """Reviews the claims of the answer `document` against its `sources`.

    Args:
        document: The checked document.
        sources: The documents that supply the evidence.
        min_confidence: The probability below which a verdict is unsure.
    """

    def __init__(
        self, document: Document, sources: Sequence[Document], min_confidence: float
    ) -> None:
        self._document, self._sources = document, sources
        self._min_confidence = min_confidence

    def review_claim(self, claim: Claim) -> Claim:
        """Return `claim` with its final label, spans, reason and warnings."""
        details = {**claim.verdict.details, "engine_reasons": list(claim.verdict.reasons)}
        verdict = replace(claim.verdict, details=details, spans=self._filter_spans(claim))
        claim = replace(claim, verdict=verdict)
        literals, replacement = self._find_unsupported_literals(claim)
        if not literals:
            reasons = tuple(_explain_verdict(claim))
        else:
            claim = self._veto_claim(claim, literals, is_conflict=replacement is not None)
            quoted = _quote_texts(literal.text for literal in literals)
            reasons = (
                f"The answer has {quoted} where the source has “{replacement}”."
                if replacement
                else f"The sources do not contain {quoted}.",
            )
        verdict = replace(claim.verdict, reasons=reasons)
        return replace(claim, verdict=verdict, warnings=tuple(_find_disagreement(claim)))

    @cached_property
    def _source_literals(self) -> LiteralIndex:
        return LiteralIndex.from_documents(self._sources)

    def _get_evidence_text(self, claim: Claim) -> str:
        return "\n".join(
            get_surrounding_text(self._sources[span.source], span) for span in claim.evidence
        )

    def _filter_spans(self, claim: Claim) -> tuple[Span, ...]:
        """Drop a number that the scored passage lacks, but that the text around it has."""
        absent_quantities = {
            quantity["text"]
            for quantity in claim.verdict.details.get("figures", ())
            if not quantity["stated"]
        }
        words = {word.strip(".,;:()") for word in self._get_evidence_text(claim).split()}
        return tuple(span for span in claim.spans if span.text not in absent_quantities & words)

    def _find_unsupported_literals(self, claim: Claim) -> tuple[list[Literal], str | None]:
        """Return the unsupported literals, and the source's literal if one was replaced."""
        literals = list(find_literals(self._document, claim))
        if not literals or not claim.evidence:
            return [], None
        evidence_literals = LiteralIndex([self._get_evidence_text(claim)])
        unmatched = [literal for literal in literals if literal.text not in evidence_literals]
        missing = [literal for literal in unmatched if literal.text not in self._source_literals]
        claim_literals = LiteralIndex([claim.text, *(literal.text for literal in literals)])
        top_evidence = claim.evidence[0]
        unused = {
            literal.text
            for literal in find_literals(self._sources[top_evidence.source], top_evidence)
            if literal.text not in claim_literals
        }
        # A replacement: the evidence makes the same statement about exactly one other literal.
        is_remainder_supported = claim.label != "neutral" or all(
            any(span.text in literal.text for literal in unmatched) for span in claim.spans
        )
        if len(unmatched) == len(unused) == 1 and is_remainder_supported:
            return unmatched, unused.pop()
        return missing, None

    def _veto_claim(self, claim: Claim, literals: Sequence[Literal], is_conflict: bool) -> Claim:
        scores = dict(claim.verdict.scores)
        label = "contradiction" if is_conflict or claim.label == "contradiction" else "neutral"
        label = label if label in scores else "no_entailment"
        for other_label in scores.keys() - {label}:
            scores[label] += scores[other_label] * (1 - LITERAL_VETO_FACTOR)
            scores[other_label] *= LITERAL_VETO_FACTOR
        score = 1 - scores["entailment"]
        spans = [Span(start, end, claim.text[start:end], score) for start, end, _ in literals]
        verdict = replace(
            claim.verdict,
            label=label,
            scores=scores,
            unsure=scores[label] < self._min_confidence,
            spans=merge_spans([*claim.spans, *spans], claim.text),
        )
        evidence = tuple(
            replace(span, label=label, score=scores[label]) if span.label == "entailment" else span
            for span in claim.evidence
        )
        return replace(claim, verdict=verdict, evidence=evidence)


def _explain_verdict(claim: Claim) -> Iterator[str]:
    details = claim.verdict.details
    words = _quote_texts(span.text for span in claim.spans)
    conflicts = [
        (quantity["text"], quantity["stated"])
        for quantity in details.get("figures", ())
        if quantity["support"] in ("conflict", "rough") and quantity["text"] in claim.text
    ]
    if misplaced := details.get("misplaced"):
        conflicts.append((misplaced["claimed"], [misplaced["stated"]]))
    if claim.status == "supported":
        return
    if not claim.evidence:
        yield "There is no passage."
    elif claim.label == "entailment":
        yield "The support is below the minimum confidence."
    elif conflicts:
        claim_text, source_texts = conflicts[0]
        yield f"The answer has “{claim_text}” where the source has {_quote_texts(source_texts)}."
    elif claim.status == "contradicted":
        yield f"The source contradicts {words or _describe_claim(claim)}."
    else:
        yield f"The sources do not support {words or _describe_claim(claim)}."


def _describe_claim(claim: Claim) -> str:
    context = claim.verdict.details.get("context")
    return f"this after “{context}”" if context else "this"


def _find_disagreement(claim: Claim) -> Iterator[ClaimWarning]:
    """Yield a warning if a sentence supports the claim, and one of another source denies it."""
    for support in claim.evidence:
        for denial in claim.evidence:
            labels = support.label, denial.label
            if labels == ("entailment", "contradiction") and support.source != denial.source:
                message = f"The sources disagree: {support} supports this, and {denial} does not."
                yield ClaimWarning("sources_disagree", message)
                return


def _quote_texts(texts: Iterable[str]) -> str:
    return ", ".join(f"“{text}”" for text in dict.fromkeys(texts))
