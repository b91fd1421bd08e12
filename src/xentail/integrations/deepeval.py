"""A DeepEval metric that needs no LLM."""

import asyncio

from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase

from xentail.documents import check_log
from xentail.documents.claim_format import format_failures
from xentail.judge import Judge


class XentailFaithfulness(BaseMetric):
    """The share of the claims in `actual_output` that `retrieval_context` supports.

    Args:
        threshold: The minimum score for success, from 0 to 1.
        allow_refusal: Whether an answer that only refuses succeeds. Its score is 0 either way.
        judge: The judge to use. Defaults to a shared `Judge()`.
    """

    def __init__(
        self, threshold: float = 1.0, allow_refusal: bool = False, judge: Judge | None = None
    ) -> None:
        # DeepEval copies a metric by passing these attributes to the constructor.
        self.threshold, self.allow_refusal, self.judge = threshold, allow_refusal, judge
        self.include_reason = True

    @property
    def __name__(self) -> str:
        return "Xentail Faithfulness"

    def measure(self, test_case: LLMTestCase, *arguments: object, **options: object) -> float:
        """Set `score`, `reason` and `success` for `test_case`, and return the score."""
        record = {
            "answer": test_case.actual_output,
            "passages": test_case.retrieval_context,
            "question": test_case.input,
        }
        log = check_log([record], judge=self.judge, threshold=self.threshold)
        self.score = log.supported
        self.reason = format_failures(log.answers[0].to_record())
        self.success = log.passed or (self.allow_refusal and log.refusals > 0)
        return self.score

    async def a_measure(
        self, test_case: LLMTestCase, *arguments: object, **options: object
    ) -> float:
        """Run `measure` in a worker thread."""
        return await asyncio.to_thread(self.measure, test_case)

    def is_successful(self) -> bool:
        """Return whether the last measurement succeeded."""
        return self.error is None and bool(self.success)
