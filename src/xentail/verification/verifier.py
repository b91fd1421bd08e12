"""Verifies claims against sources, and pairs that the engine cannot score in a single pass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched, islice

from xentail.datatypes import Evidence, InputText, Pair, ScoredPair, split_pair
from xentail.pipeline import PairScorer
from xentail.text.length import estimate_text_length
from xentail.text.sentences import split_sentences
from xentail.text.spans import project_spans
from xentail.text.tokenization import tokenize_words
from xentail.verification.aggregation import aggregate_claims
from xentail.verification.claim_extraction import strip_citations
from xentail.verification.context import (
    ClaimContext,
    ContextRole,
    select_contexts,
)
from xentail.verification.indexer import SourceIndexer
from xentail.verification.sentence_chunks import MAX_CHUNK_LENGTH, SentenceChunk, split_into_chunks
from xentail.verification.source import SourceIndex, create_claim_pair
from xentail.verification.task import ClaimQuery, VerificationTask

# NLI models are trained on premises of a few sentences, so a longer one needs retrieval.
MAX_PREMISE_LENGTH = 800
CLAIM_BATCH_SIZE = 256


class ClaimVerifier:
    """Retrieves passages for each claim, scores them and aggregates the scores. Thread-safe.

    Args:
        scorer: Scores a passage against a claim.
        indexer: Splits and embeds texts.
    """

    def __init__(self, scorer: PairScorer, indexer: SourceIndexer) -> None:
        self._scorer = scorer
        self.indexer = indexer

    def index_sources(self, sources: Sequence[Sequence[SentenceChunk]]) -> list[SourceIndex]:
        """Return a retrieval index for each of `sources`, which must not be empty."""
        return self.indexer.index_sources(sources)

    def verify_claims(self, queries: Sequence[ClaimQuery]) -> list[ScoredPair]:
        """Verify claims in their contexts.

        Args:
            queries: The claims, each with its source. They include the antecedents.

        Returns:
            Each claim's result, with its evidence, in order.
        """
        results = self._verify_expanded_claims(
            [query._replace(context=None) if _is_restricted(query) else query for query in queries]
        )
        entailed = {
            (query.source, query.claim)
            for query, result in zip(queries, results, strict=True)
            if result.label == "entailment"
        }

        def needs_context(query: ClaimQuery) -> bool:
            claims = query.claim, (query.context and query.context.antecedent) or query.claim
            return _is_restricted(query) and all(
                (query.source, claim) in entailed for claim in claims
            )

        indices = [index for index, query in enumerate(queries) if needs_context(query)]
        restricted_results = self._verify_expanded_claims([queries[index] for index in indices])
        for index, result in zip(indices, restricted_results, strict=True):
            query = queries[index]
            # An earlier iteration may have rejected the antecedent.
            if result.label != "entailment" and needs_context(query):
                results[index] = result
                entailed.remove((query.source, query.claim))
        return results

    def _verify_expanded_claims(self, queries: Sequence[ClaimQuery]) -> list[ScoredPair]:
        tasks = self.run_verification_tasks(
            [
                ClaimQuery(source, context.expand_claim(claim) if context else claim, context)
                for source, claim, context in queries
            ]
        )
        return [
            context.restore_result(claim, task.create_result()) if context else task.create_result()
            for (_, claim, context), task in zip(queries, tasks, strict=True)
        ]

    def run_verification_tasks(self, queries: Sequence[ClaimQuery]) -> Iterator[VerificationTask]:
        """Retrieve and score the passages for each claim, without aggregating the scores.

        Args:
            queries: The claims, each with its source. A claim must already include its context.

        Yields:
            A finished task for each claim, in order.
        """
        for batch in batched(queries, CLAIM_BATCH_SIZE, strict=False):
            texts = [strip_citations(query.claim.text) for query in batch]
            embeddings = self.indexer.encoder.encode(texts)
            tasks = [
                VerificationTask(query, query.source.retrieve_passage(text, embedding))
                for query, text, embedding in zip(batch, texts, embeddings, strict=True)
            ]
            while requests := [
                (task, passage, pair)
                for task in tasks
                for passage, pair in task.get_pending_pairs().items()
            ]:
                results = self._scorer.score_pairs([pair for _, _, pair in requests])
                for (task, passage, _), result in zip(requests, results, strict=True):
                    task.add_result(passage, result)
            yield from tasks

    def is_single_pass_pair(self, pair: Pair) -> bool:
        """Return whether `pair` has a short premise and a hypothesis of one sentence."""
        premise, hypothesis = split_pair(pair)
        if estimate_text_length(hypothesis.text) > MAX_CHUNK_LENGTH:
            return False
        if self._needs_retrieval(premise):
            return False
        if len(split_sentences(hypothesis.text, hypothesis.language)) < 2:
            return True
        # Split again with the detected language. A one-word chunk is the end of an abbreviation.
        chunks = split_into_chunks(hypothesis.text, hypothesis.language)
        return sum(len(tokenize_words(chunk.text)) > 1 for chunk in chunks) < 2

    def verify_pairs(self, pairs: Sequence[Pair]) -> list[ScoredPair]:
        """Verify each sentence of each hypothesis against its premise.

        Args:
            pairs: Pairs of any length. A short premise is scored whole, without retrieval.

        Returns:
            A result for each pair, in order. It is entailment only if every sentence is entailed.
        """
        split_pairs = list(map(split_pair, pairs))
        unique_premises = dict.fromkeys(premise for premise, _ in split_pairs)
        sources = self.indexer.index_texts(list(filter(self._needs_retrieval, unique_premises)))
        pair_claims = [
            (premise, self.indexer.split_text(hypothesis)) for premise, hypothesis in split_pairs
        ]
        all_claims = [(premise, claim) for premise, claims in pair_claims for claim in claims]
        queries = [
            ClaimQuery(sources[premise], claim, context)
            for premise, claims in pair_claims
            if premise in sources
            for claim, context in zip(claims, self._select_contexts(claims), strict=True)
        ]
        retrieval_results = iter(self.verify_claims(queries))
        whole_premise_results = self._score_whole_premises(
            [(premise, claim) for premise, claim in all_claims if premise not in sources]
        )
        pair_results = []
        for pair, (premise, claims) in zip(pairs, pair_claims, strict=True):
            results = retrieval_results if premise in sources else whole_premise_results
            claim_results = list(islice(results, len(claims)))
            pair_results.append(aggregate_claims(pair.hypothesis, claims, claim_results))
        return pair_results

    def _select_contexts(self, claims: Sequence[SentenceChunk]) -> list[ClaimContext | None]:
        if len(claims) == 1:
            return [None]
        types = self.indexer.classify_sentences([claim.text for claim in claims])
        return list(select_contexts(claims, types))

    def _needs_retrieval(self, premise: InputText) -> bool:
        # This avoids scanning a long text. Composition joins at most four characters.
        if len(premise.text) > 4 * MAX_PREMISE_LENGTH:
            return True
        length = estimate_text_length(premise.text)
        if length > MAX_PREMISE_LENGTH:
            return True
        engine_limit = self._scorer.max_premise_length
        if engine_limit is None or length <= engine_limit:
            return False
        return len(split_into_chunks(premise.text, premise.language)) > 1

    def _score_whole_premises(
        self, queries: Sequence[tuple[InputText, SentenceChunk]]
    ) -> Iterator[ScoredPair]:
        """Score each claim against its whole premise, and cite that as the evidence."""
        pairs = [create_claim_pair(*premise, claim) for premise, claim in queries]
        for (premise, claim), result in zip(queries, self._scorer.score_pairs(pairs), strict=True):
            span = 0, len(premise.text), 1
            evidence = Evidence(premise.text, *span, claim.text, result.label, result.confidence)
            spans = project_spans(result.prediction.spans, result.pair.hypothesis.text, claim.text)
            prediction = replace(result.prediction, evidence=(evidence,), spans=spans)
            yield ScoredPair(result.pair, prediction)


def _is_restricted(query: ClaimQuery) -> bool:
    return query.context is not None and query.context.role is ContextRole.RESTRICTS
