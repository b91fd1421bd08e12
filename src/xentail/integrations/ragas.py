"""A Ragas metric that needs no LLM."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

from ragas.dataset_schema import SingleTurnSample
from ragas.metrics.base import MetricType, SingleTurnMetric
from ragas.metrics.collections.base import BaseMetric
from ragas.metrics.result import MetricResult

from xentail.documents import check_log
from xentail.documents.claim_format import format_failures
from xentail.judge import Judge


class XentailFaithfulness(BaseMetric, SingleTurnMetric):
    """The share of a response's claims that its retrieved contexts support.

    The score is NaN if the response makes no claim, as for Ragas's own `Faithfulness`. The metric
    works with `ragas.evaluate`, and through `score` and `ascore`.

    Args:
        judge: The judge to use. Defaults to a shared `Judge()`.
        name: The name of the result's column.
    """

    def __init__(self, judge: Judge | None = None, name: str = "xentail_faithfulness") -> None:
        super().__init__(name=name)
        self.judge = judge
        self.required_columns = {
            MetricType.SINGLE_TURN: {"response", "retrieved_contexts", "user_input:optional"}
        }

    def init(self, run_config: object) -> None:
        """Do nothing, as the models load on first use."""

    async def ascore(
        self, response: str, retrieved_contexts: Sequence[str], user_input: str | None = None
    ) -> MetricResult:
        """Return the score of `response`, with the claims that failed as the reason."""
        record = {"answer": response, "passages": retrieved_contexts, "question": user_input}
        log = await asyncio.to_thread(check_log, [record], judge=self.judge)
        score = log.supported if log.claims else math.nan
        return MetricResult(value=score, reason=format_failures(log.answers[0].to_record()))

    async def _single_turn_ascore(self, sample: SingleTurnSample, callbacks: Any) -> float:
        result = await self.ascore(sample.response, sample.retrieved_contexts, sample.user_input)
        return result.value
