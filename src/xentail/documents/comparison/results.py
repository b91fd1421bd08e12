"""The result of `diff`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xentail.documents.ci_reports import CiReport, Diagnostic
from xentail.documents.comparison.findings import FINDING_KINDS, Finding
from xentail.documents.inputs import DocumentSpan, serialize_document
from xentail.documents.outcome import Outcome
from xentail.documents.skipped import SkippedSpan
from xentail.formats.documents import Document


@dataclass(frozen=True)
class DocumentDiff:
    """The comparison of one pair of documents.

    Attributes:
        a: The first version.
        b: The second version.
        sentences: The sentences of `a` and of `b`.
        links: The indices in `a` and `b` of each two corresponding sentences.
        findings: The differences, including accepted ones.
        skipped: The parts of `a` and `b` that were not compared.
    """

    a: Document
    b: Document
    sentences: tuple[Sequence[DocumentSpan], Sequence[DocumentSpan]]
    links: Sequence[tuple[int, int]]
    findings: Sequence[Finding]
    skipped: Sequence[SkippedSpan] = ()


@dataclass(frozen=True, repr=False)
class DiffResult(Outcome):
    """The result of `diff`.

    Attributes:
        files: The comparison of each pair of documents.
        accepted_ids: The ids of the findings that do not count.
        threshold: The minimum `shared` for `passed`.
        skipped_files: The files of the two directories that were not read.
        worst_first: Whether `findings` is ordered by severity instead of by position.
    """

    files: tuple[DocumentDiff, ...]
    accepted_ids: frozenset[str] = frozenset()
    threshold: float = 1.0
    skipped_files: tuple[SkippedSpan, ...] = ()
    worst_first: bool = False

    def __repr__(self) -> str:
        return (
            f"<DiffResult {'passed' if self.passed else 'failed'}: {len(self.findings)} findings>"
        )

    @property
    def skipped(self) -> list[SkippedSpan]:
        """The text and the files that were not compared."""
        return [*(span for item in self.files for span in item.skipped), *self.skipped_files]

    @property
    def passed(self) -> bool:
        """Whether the share of sentences that are in no finding reaches `threshold`."""
        return self.shared >= self.threshold

    @property
    def findings(self) -> list[Finding]:
        """The differences that were not accepted."""
        findings = [finding for finding in self.all_findings if finding.id not in self.accepted_ids]
        if self.worst_first:
            findings.sort(key=lambda finding: (-finding.score, FINDING_KINDS.index(finding.kind)))
        return findings

    @property
    def all_findings(self) -> list[Finding]:
        """The differences in all files, including accepted ones."""
        return [finding for file_diff in self.files for finding in file_diff.findings]

    @property
    def direction(self) -> str:
        """The entailment direction label. It is "forward" if only A has additional content."""
        kinds = {finding.kind for finding in self.findings}
        if len(kinds) > 1 or kinds & {"conflict", "untranslated"}:
            return "no_entailment"
        return "bidirectional" if not kinds else "forward" if "only_in_a" in kinds else "backward"

    @property
    def sentences(self) -> dict[str, int]:
        """The sentence counts of both versions, under the keys "a" and "b"."""
        return {
            side: sum(len(file_diff.sentences[index]) for file_diff in self.files)
            for index, side in enumerate("ab")
        }

    @property
    def shared(self) -> float:
        """The share of all the sentences that are in no finding, from 0 to 1."""
        flagged_count, total_count = 0, sum(self.sentences.values())
        for file_diff in self.files:
            findings = [
                finding for finding in file_diff.findings if finding.id not in self.accepted_ids
            ]
            if findings and not all(file_diff.sentences):  # A missing file has one finding.
                flagged_count += sum(map(len, file_diff.sentences))
            else:
                parts = [part for finding in findings for part in finding.parts or [finding]]
                flagged = {item for part in parts for item in part.sides.items()}
                flagged_count += len(flagged)
                # A code block is not a sentence, so it counts only if it differs.
                total_count += sum(span.start == span.end for _, span in flagged)
        return (total_count - flagged_count) / total_count if total_count else 1.0

    def to_dict(self, texts: bool = False) -> dict[str, Any]:
        """Return the result's JSON representation.

        Args:
            texts: Whether to include both texts and their links. It is ignored for several files.
        """
        findings = self.findings
        result = {
            "passed": self.passed,
            "direction": self.direction,
            "shared": self.shared,
            "findings": [finding.to_dict() for finding in findings],
            "accepted": len(self.all_findings) - len(findings),
            "skipped": [span.to_dict() for span in self.skipped],
            "sentences": self.sentences,
            "files": [{"a": file_diff.a.name, "b": file_diff.b.name} for file_diff in self.files],
        }
        if texts and len(self.files) == 1:
            (file_diff,) = self.files
            a_offsets, b_offsets = (
                [[span.start, span.end] for span in side] for side in file_diff.sentences
            )
            links = [{"a": [a_offsets[i]], "b": [b_offsets[j]]} for i, j in file_diff.links]
            result |= {
                "a": serialize_document(file_diff.a),
                "b": serialize_document(file_diff.b),
                "links": links,
            }
        return result

    def to_ci_report(self) -> CiReport:
        """Return the findings as diagnostics, located in version B wherever it has the text."""
        diagnostics = []
        for finding in self.findings:
            sentences = [sentence for sentence, _ in finding.quotations]
            heading = f"{finding.key}: {finding.reason}" if finding.key else finding.reason
            message = "\n".join([heading, *(f"{item}: {item.text}" for item in sentences)])
            line = None if sentences[-1].page else sentences[-1].line
            diagnostics.append(
                Diagnostic(finding.kind, message, sentences[-1].file, line, finding.id)
            )
        files = [item.b.name for item in self.files if item.sentences[1]]
        return CiReport("diff", files, diagnostics, self.passed)
