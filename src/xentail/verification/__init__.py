"""Claim verification: retrieves the passages of a source that bear on a claim, and scores them."""

from xentail.verification.indexer import SourceIndexer
from xentail.verification.retrieval import RetrievalResult
from xentail.verification.sentence_chunks import SentenceChunk, split_into_chunks
from xentail.verification.source import SourceIndex
from xentail.verification.task import ClaimQuery
from xentail.verification.verifier import ClaimVerifier

__all__ = [
    "ClaimQuery",
    "ClaimVerifier",
    "RetrievalResult",
    "SentenceChunk",
    "SourceIndex",
    "SourceIndexer",
    "split_into_chunks",
]
