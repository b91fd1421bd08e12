"""Runs the metrics in the real frameworks, which are skipped unless they are installed."""

import math

import pytest

from tests.fakes import create_fake_judge

OPENS = "The shop opens at nine."
ANSWERS = [OPENS, f"{OPENS} The shop sells bread.", "I cannot say."]
QUESTION = "When does the shop open?"


@pytest.fixture(autouse=True)
def disable_telemetry(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAGAS_DO_NOT_TRACK", "true")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    for name in "DEEPEVAL_TELEMETRY_OPT_OUT", "DEEPEVAL_DISABLE_DOTENV", "HF_HUB_OFFLINE":
        monkeypatch.setenv(name, "1")
    monkeypatch.delenv("CONFIDENT_API_KEY", raising=False)


def test_ragas_metric_scores_dataset_and_single_response():
    ragas = pytest.importorskip("ragas")
    from xentail.integrations.ragas import XentailFaithfulness

    metric = XentailFaithfulness(create_fake_judge())
    samples = [
        {"user_input": QUESTION, "response": answer, "retrieved_contexts": [OPENS]}
        for answer in ANSWERS
    ]
    dataset = ragas.EvaluationDataset.from_list(samples)
    result = ragas.evaluate(dataset, [metric], raise_exceptions=True, show_progress=False)
    *scores, refusal_score = result["xentail_faithfulness"]
    assert scores == [1, 0.5] and math.isnan(refusal_score)
    assert "unsupported: The shop sells bread." in metric.score(**samples[1]).reason


def test_deepeval_metric_passes_and_fails_test_cases():
    deepeval = pytest.importorskip("deepeval")
    from deepeval.test_case import LLMTestCase

    from xentail.integrations.deepeval import XentailFaithfulness

    metric = XentailFaithfulness(allow_refusal=True, judge=create_fake_judge())
    cases = [
        LLMTestCase(input=QUESTION, actual_output=answer, retrieval_context=[OPENS])
        for answer in ANSWERS
    ]
    results = deepeval.evaluate(cases, [metric]).test_results
    outcomes = {item.actual_output: (item.metrics_data[0].score, item.success) for item in results}
    assert [outcomes[answer] for answer in ANSWERS] == [(1, True), (0.5, False), (0, True)]
    with pytest.raises(AssertionError, match="sells bread"):
        deepeval.assert_test(cases[1], [metric], run_async=False)


def test_check_reads_langchain_documents_and_messages():
    pytest.importorskip("langchain_core")
    from langchain_core.documents import Document
    from langchain_core.messages import AIMessage

    from xentail import check

    document = Document(OPENS, metadata={"source": "hours.md"})
    for sources in document, [document]:
        (claim,) = check(sources, AIMessage(OPENS), judge=create_fake_judge()).claims
        assert (claim.status, claim.evidence[0].file) == ("supported", "hours.md")
