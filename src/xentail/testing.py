"""Assertions for test suites, such as pytest's."""

from xentail.documents import CheckResult, LogResult, check
from xentail.documents.claim_format import format_failures
from xentail.judge import Judge


def assert_supported(
    sources: object,
    answer: object,
    *,
    question: str | None = None,
    threshold: float = 1.0,
    allow_refusal: bool = False,
    judge: Judge | None = None,
) -> CheckResult:
    """Assert that `sources` support `answer`.

    Args:
        sources: The sources, as for `check`.
        answer: The answer, as for the `claims` of `check`.
        question: What the answer replies to.
        threshold: The minimum share of supported claims, from 0 to 1.
        allow_refusal: Whether an answer that only refuses passes.
        judge: The judge to use. Defaults to a shared `Judge()`.

    Returns:
        The result of `check`.

    Raises:
        AssertionError: If the check fails. The message marks the unsupported words.
    """
    __tracebackhide__ = True
    result = check(sources, answer, question=question, threshold=threshold, judge=judge)
    if not (allow_refusal and result.refused):
        assert_passed(result)
    return result


def assert_passed(result: CheckResult | LogResult) -> None:
    """Raise `AssertionError` with the failed claims, unless `result` passed."""
    __tracebackhide__ = True
    if not result.passed:
        raise AssertionError(format_failures(result.to_dict()))
