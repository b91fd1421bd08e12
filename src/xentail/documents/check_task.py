"""The verification of one document's claims, in batches that several documents share."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice

from xentail.datatypes import Evidence, Prediction, PreparedPair, PreparedText, ScoredPair
from xentail.documents.check_results import CheckResult
from xentail.documents.claim_review import ClaimReviewer
from xentail.documents.claim_selection import select_claims
from xentail.documents.claims import Claim, ClaimWarning, EvidenceSpan
from xentail.documents.inputs import DocumentSpan, split_document
from xentail.documents.skipped import SkippedSpan, list_skipped_content
from xentail.errors import InputError
from xentail.formats.documents import Document
from xentail.judge import Judge
from xentail.labels import THREE_WAY_LABELS
from xentail.verification import ClaimQuery, SentenceChunk, SourceIndex
from xentail.verification.citations import find_cited_numbers
from xentail.verification.sentence_types import NON_CLAIM_TYPES

_NO_SOURCE_PREDICTION = Prediction(dict(zip(THREE_WAY_LABELS, (0.0, 1.0, 0.0), strict=True)))


class CheckTask:
    """A document's claims and their sources, split into sentences.

    Args:
        sources: The documents that supply the evidence.
        document: The document to check.
        judge: Classifies the sentences, and verifies them.
        question: What `document` replies to, if known.
        text_lang: The language of `sources`, which overrides the judge's.
        hypothesis_lang: The same for `document`.
        has_numbered_sources: Whether the citation "[1]" refers to the first of `sources`.

    Attributes:
        claims: The sentences to verify.
        skipped: The parts of `document` that are not judged.
        skipped_files: The files that were not read, to which the caller may append.
        source_chunks: The sentences of all sources, with offsets into their concatenation.

    Raises:
        InputError: If `document` has no sentence other than headings.
    """

    def __init__(
        self,
        sources: Sequence[Document],
        document: Document,
        judge: Judge,
        *,
        question: str | None = None,
        text_lang: str | None = None,
        hypothesis_lang: str | None = None,
        has_numbered_sources: bool = False,
    ) -> None:
        self.sources, self.document = sources, document
        self._judge, self._has_numbered_sources = judge, has_numbered_sources
        chunks = split_document(document, hypothesis_lang or judge.config.hypothesis_lang)
        self.claims, self._contexts, non_claims = select_claims(
            document, chunks, judge.verifier.indexer.classify_sentences, question
        )
        if not self.claims and not any(span.reason in NON_CLAIM_TYPES for span in non_claims):
            raise InputError(f"{document.name} has no sentence to check")
        self.skipped = list_skipped_content(document, chunks) + non_claims
        self.skipped.sort(key=lambda span: (span.line, span.start))
        self.skipped_files: list[SkippedSpan] = []
        self._skipped_source_content: list[SkippedSpan] = []
        self._offsets = list(accumulate((len(source.text) for source in sources), initial=0))
        self.source_chunks: list[SentenceChunk] = []
        self._chunk_ranges: list[range] = []
        for source, offset in zip(sources, self._offsets, strict=False):
            chunks, skipped = _split_source(source, text_lang or judge.config.text_lang)
            self._skipped_source_content += [_map_to_message(source, span) for span in skipped]
            first_index = len(self.source_chunks)
            self._chunk_ranges.append(range(first_index, first_index + len(chunks)))
            self.source_chunks += [
                replace(chunk, start=offset + chunk.start, end=offset + chunk.end)
                for chunk in chunks
            ]

    def create_queries(self, index: SourceIndex) -> list[ClaimQuery]:
        """Return a query for each claim, given the `index` of `source_chunks`."""
        return [
            ClaimQuery(index, claim, context)
            for claim, context in zip(self.claims, self._contexts, strict=True)
        ]

    def create_result(
        self, results: Iterable[ScoredPair], index: SourceIndex | None, threshold: float
    ) -> CheckResult:
        """Review the claims' `results`, and check their citations in `index` if there is one."""
        reviewer = ClaimReviewer(self.document, self.sources, self._judge.config.min_confidence)
        claims = [
            reviewer.review_claim(self._create_claim(chunk, result))
            for chunk, result in zip(self.claims, results, strict=True)
        ]
        if index and self._has_numbered_sources:
            for claim_index, warning in self._find_wrong_citations(claims, index):
                claim = claims[claim_index]
                claims[claim_index] = replace(claim, warnings=(*claim.warnings, warning))
        skipped = [_map_to_message(self.document, span) for span in self.skipped]
        return CheckResult(
            tuple(map(self._map_claim_offsets, claims)),
            (*skipped, *self._skipped_source_content, *self.skipped_files),
            self.document,
            tuple(self.sources),
            threshold,
        )

    def _create_claim(self, chunk: SentenceChunk, result: ScoredPair) -> Claim:
        return Claim(
            **vars(DocumentSpan.from_passage(self.document, chunk)),
            verdict=self._judge.create_verdict(result),
            evidence=tuple(map(self._locate_evidence, result.prediction.evidence)),
        )

    def _locate_evidence(self, evidence: Evidence) -> EvidenceSpan:
        index = bisect_right(self._offsets, evidence.start) - 1
        offset = self._offsets[index]
        passage = replace(evidence, start=evidence.start - offset, end=evidence.end - offset)
        span = DocumentSpan.from_passage(self.sources[index], passage)
        return EvidenceSpan(**vars(span), source=index, label=evidence.label, score=evidence.score)

    def _map_claim_offsets(self, claim: Claim) -> Claim:
        evidence = (_map_to_message(self.sources[span.source], span) for span in claim.evidence)
        return replace(_map_to_message(self.document, claim), evidence=tuple(evidence))

    def _find_wrong_citations(
        self, claims: Sequence[Claim], index: SourceIndex
    ) -> Iterator[tuple[int, ClaimWarning]]:
        """Yield the index of each supported claim that the sources it cites do not support."""
        queries, warnings = {}, {}
        for claim_index, query in enumerate(self.create_queries(index)):
            claim = claims[claim_index]
            cited = find_cited_numbers(claim.text) if claim.status == "supported" else []
            support = [span for span in claim.evidence if span.label != "contradiction"]
            if not cited or not support or any(span.source + 1 in cited for span in support):
                continue
            message = f"The answer cites {cited}, but the evidence is in [{support[0].source + 1}]."
            warnings[claim_index] = ClaimWarning("wrong_citation", message)
            ranges = [self._chunk_ranges[number - 1 : number] for number in cited]
            if chunk_indices := [i for group in ranges for indices in group for i in indices]:
                queries[claim_index] = query._replace(source=index.select_chunks(chunk_indices))
        # Several passages often state one fact, and only the best of them is the evidence.
        results = self._judge.verifier.verify_claims(list(queries.values()))
        for claim_index, result in zip(queries, results, strict=True):
            if result.label == "entailment":
                del warnings[claim_index]
        yield from warnings.items()


def run_check_tasks(
    tasks: Sequence[CheckTask], judge: Judge, threshold: float
) -> list[CheckResult]:
    """Verify the claims of several tasks in shared batches.

    Args:
        tasks: The tasks. The claims of a task without source text are unsupported.
        judge: The judge to use.
        threshold: The minimum share of supported claims for a result to pass.

    Returns:
        A result for each task, in order.
    """
    verifiable_tasks = [task for task in tasks if task.claims and task.source_chunks]
    indexes = judge.verifier.index_sources([task.source_chunks for task in verifiable_tasks])
    indexes_by_task = dict(zip(verifiable_tasks, indexes, strict=True))
    queries = [
        query for task, index in indexes_by_task.items() for query in task.create_queries(index)
    ]
    scored_pairs = iter(judge.verifier.verify_claims(queries))
    results = []
    for task in tasks:
        index = indexes_by_task.get(task)
        task_pairs = (
            islice(scored_pairs, len(task.claims))
            if index
            else map(_create_neutral_result, task.claims)
        )
        results.append(task.create_result(task_pairs, index, threshold))
    return results


def _create_neutral_result(claim: SentenceChunk) -> ScoredPair:
    pair = PreparedPair(PreparedText("", None), PreparedText(claim.text, claim.language))
    return ScoredPair(pair, _NO_SOURCE_PREDICTION)


def _map_to_message[T: DocumentSpan](document: Document, span: T) -> T:
    """Return `span` with offsets into the caller's string, if `document` was parsed from one."""
    offsets = document.message and document.get_source_range(span.start, span.end)
    return replace(span, start=offsets[0], end=offsets[1]) if offsets else span


def _split_source(
    source: Document, language: str | None
) -> tuple[list[SentenceChunk], list[SkippedSpan]]:
    """Return the chunks of `source` that can be evidence, and its skipped content.

    Each cell repeats its headers. The header row alone would seem to assert them: "Plan | Backups".
    """
    chunks = split_document(source, language)
    skipped = list_skipped_content(source, chunks)
    evidence_chunks: list[SentenceChunk] = []
    for chunk in chunks:
        if source.get_block(chunk.start).kind == "table_header":
            skipped.append(SkippedSpan.from_chunk(source, chunk, "source_table_header"))
        else:
            evidence_chunks.append(replace(chunk, is_first=not evidence_chunks))
    return evidence_chunks, skipped
