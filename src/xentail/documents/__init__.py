"""Document-level operations: `check` claims against sources, and `diff` language versions."""

from xentail.documents.accepted_findings import read_accepted, write_accepted
from xentail.documents.answer_log import LogResult, check_log
from xentail.documents.check_results import CheckResult
from xentail.documents.claim_checking import check
from xentail.documents.claims import Claim
from xentail.documents.comparison.document_diff import accept_findings, diff
from xentail.documents.comparison.findings import Finding
from xentail.documents.comparison.results import DiffResult
from xentail.documents.report import html_report
from xentail.formats.documents import Document

__all__ = [
    "CheckResult",
    "Claim",
    "DiffResult",
    "Document",
    "Finding",
    "LogResult",
    "accept_findings",
    "check",
    "check_log",
    "diff",
    "html_report",
    "read_accepted",
    "write_accepted",
]
