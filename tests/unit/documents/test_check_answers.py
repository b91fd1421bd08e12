import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import CONTRADICTION, ENTAILMENT, NEUTRAL, FakeEngine, create_fake_judge
from xentail import InputError, Judge, check
from xentail.datatypes import Prediction, PreparedPair, PreparedText, ScoredPair, Span
from xentail.documents import check_log, html_report
from xentail.documents.log_fields import unpack_string_list
from xentail.testing import assert_passed, assert_supported
from xentail.verification import split_into_chunks
from xentail.verification.context import ClaimContext, ContextRole

OPENS = "The shop opens at nine."
REFUSAL = "The documents do not give the price."


def get_statuses(result):
    return [claim.status for claim in result.claims]


def test_check_skips_non_claims_with_reasons(judge):
    answer = ["Hello!", "# Opening hours", "Here is a summary:", OPENS, REFUSAL, "Anything else?"]
    result = check(OPENS, answer, judge=judge)
    reasons = [span.reason for span in result.skipped]
    assert reasons == ["greeting", "heading", "lead_in", "refusal", "question"]
    assert result.passed and not result.refused


@pytest.mark.parametrize("heading", ["Dogs are allowed", "Fee: 12"])
def test_check_verifies_heading_that_asserts(judge, heading):
    result = check(OPENS, f"## {heading}\n\n{OPENS}", judge=judge)
    assert get_statuses(result) == ["unsupported", "supported"]


def test_check_verifies_fact_attached_to_refusal(judge):
    result = check(
        OPENS, "The documents do not give the price, the shop opens at ten.", judge=judge
    )
    assert [claim.text for claim in result.claims] == ["the shop opens at ten."]
    assert [span.reason for span in result.skipped] == ["refusal"] and not result.passed


@pytest.mark.parametrize(("answer", "is_refusal"), [(REFUSAL, True), ("I hope this helps!", False)])
def test_check_fails_answer_without_claims(judge, answer, is_refusal):
    result = check(OPENS, answer, judge=judge, threshold=0)
    assert (result.passed, result.supported, result.refused) == (False, 0, is_refusal)


def test_check_log_counts_refusal_without_lowering_score(judge):
    log = [{"answer": answer, "passages": [OPENS]} for answer in (OPENS, REFUSAL)]
    result = check_log(log, judge=judge)
    assert (result.passed, result.supported, result.refusals) == (True, 1, 1)
    assert not result.answers[1].passed and not check_log(log[1:], judge=judge).passed


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("The shop opens?", "At nine.", "supported"),
        ("The shop closes?", "At nine.", "unsupported"),
    ],
)
def test_check_judges_reply_with_question(judge, question, answer, status):
    (claim,) = check(OPENS, answer, question=question, judge=judge).claims
    assert (claim.text, claim.status) == (answer, status)
    record = {"user_input": question, "response": answer, "contexts": [OPENS]}
    assert get_statuses(check_log([record], judge=judge)) == [status]


def test_check_judges_yes_with_last_question_sentence(judge):
    check(OPENS, "Yes.", question="I am in town. Is the shop open? Thanks.", judge=judge)
    assert judge.engine.scored_pairs == [(OPENS, "Is the shop open? Yes.")]


def score_birth_year(premise, hypothesis):
    if "sculptor" in hypothesis:
        return NEUTRAL
    return CONTRADICTION if "painter" in hypothesis and "1841" in hypothesis else ENTAILMENT


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("painter", ["entailment", "contradiction"]),
        ("baker", ["entailment", "entailment"]),
        ("sculptor", ["neutral", "entailment"]),
    ],
)
def test_check_and_judge_resolve_pronoun_to_supported_antecedent(subject, expected):
    judge = create_fake_judge(FakeEngine(score_birth_year))
    text = "The painter lived here and was born in 1850. The baker lived here and was born in 1841."
    text += "".join(f"\nCommittee {number} approved its minutes." for number in range(30))
    answer = f"The {subject} lived here. He was born in 1841."
    assert [claim.label for claim in check(text, answer, judge=judge).claims] == expected
    sentences = judge.judge(text, answer).details["sentences"]
    assert [sentence["label"] for sentence in sentences] == expected


def test_check_judges_list_item_with_lead_in(judge):
    source = "The large plan includes backups."
    result = check(source, "The small plan includes:\n\n- Backups", judge=judge)
    assert result.claims[1].verdict.details["context"] == "The small plan includes:"
    assert result.claims[1].status == "unsupported"


def test_restore_result_maps_spans_to_claim():
    (claim,) = split_into_chunks("At nine [1].")
    context = ClaimContext("When does it open?", ContextRole.COMPLETES)
    side = PreparedText(context.expand_claim(claim).text, "en")
    spans = Span(0, 4, "When", 0.9), Span(22, 26, "nine", 0.9)
    result = ScoredPair(PreparedPair(side, side), Prediction({"entailment": 1.0}, spans=spans))
    assert context.restore_result(claim, result).prediction.spans == (Span(3, 7, "nine", 0.9),)


@pytest.mark.parametrize(
    ("source", "answer", "status", "span_texts"),
    [
        ("It logs to `stdout`.", "It logs to `stderr`.", "contradicted", ["stderr"]),
        ("It retries.", "It retries max_tries times.", "unsupported", ["max_tries"]),
        ("Pass a flag.", "Pass the flag --dry-run.", "unsupported", ["--dry-run"]),
        ("See https://a.test/x.", "See https://a.test/y.", "contradicted", ["https://a.test/y"]),
        ("See the page.", "See [the page](https://a.test/y).", "unsupported", ["the page"]),
        ("See [it](http://a.test/x/).", "See https://a.test/x.", "supported", []),
        ("Call os.path.join.", "Call `os.path`.", "supported", []),
        ("Run it:\n\n```\nsync FILE\n```", "Run `sync <path>`.", "supported", []),
        ("# `mode`\n\nIt accepts `a` or `b`.", "`mode` accepts `a`.", "supported", []),
    ],
)
def test_check_requires_literals_in_sources(source, answer, status, span_texts):
    (claim,) = check(source, answer, judge=create_fake_judge(FakeEngine(ENTAILMENT))).claims
    assert claim.status == status and sum(claim.verdict.scores.values()) == pytest.approx(1)
    assert [claim.text[span.start : span.end] for span in claim.spans] == span_texts


def test_check_quotes_disagreeing_sources(judge):
    (claim,) = check([OPENS, "The shop never opens at nine."], OPENS, judge=judge).claims
    assert [span.label for span in claim.evidence] == ["entailment", "contradiction"]
    assert [warning.kind for warning in claim.warnings] == ["sources_disagree"]


@pytest.mark.parametrize(
    ("citation", "is_wrong"),
    [("[1]", False), ("[2]", True), ("[3]", False), ("[2-3]", False), ("[9]", True)],
)
def test_check_reports_citation_of_other_passage(judge, citation, is_wrong):
    sources = [OPENS, "The bridge is closed.", "On weekdays and holidays the shop opens at nine."]
    (claim,) = check(sources, f"The shop opens at nine {citation}.", judge=judge).claims
    assert claim.status == "supported"
    assert [warning.kind for warning in claim.warnings] == ["wrong_citation"] * is_wrong


def test_check_offsets_index_input_strings(judge):
    source, answer = f"# Hours\r\n\r\n\r\n-   {OPENS}", f"**Hello!**\n\n\n1. {OPENS}"
    result = check(source, answer, judge=judge)
    (claim,), evidence = result.claims, result.claims[0].evidence[0]
    assert answer[claim.start : claim.end] == source[evidence.start : evidence.end] == OPENS
    assert answer[result.skipped[0].start : result.skipped[0].end] == "Hello!"
    assert result.to_dict(texts=True)["document"]["text"] == answer


@pytest.mark.parametrize(
    "passages",
    [
        [SimpleNamespace(page_content=OPENS, metadata={})],
        SimpleNamespace(text=OPENS, metadata={"file_name": "a.md"}),
        {"page_content": OPENS},
        [{"node": {"text": OPENS}, "score": 0.5}],
        np.array(["Other text.", OPENS], dtype=object),
        [float("nan"), OPENS],
        f'["Other text.", "{OPENS}"]',
        str(["It's other text.", OPENS]),
        str(np.array(["Other text", OPENS])),
    ],
    ids=["langchain", "llamaindex", "dict", "node", "array", "nan", "json", "repr", "array-repr"],
)
def test_check_and_check_log_read_passage_containers(judge, passages):
    record = {"answer": OPENS, "contexts": passages}
    for result in check(passages, OPENS, judge=judge), check_log([record], judge=judge):
        assert result.passed and result.claims[0].evidence[0].text == OPENS


def test_check_and_check_log_read_tables(judge):
    import pyarrow

    log = pyarrow.table({"answer": [OPENS], "contexts": [[OPENS]], "question": [None]})
    passages = pyarrow.table({"title": ["Hours"], "text": [OPENS]})
    for convert in (lambda table: table), pyarrow.Table.to_pandas:
        assert check_log(convert(log), judge=judge).passed
        assert check(convert(passages), OPENS, judge=judge).claims[0].evidence[0].file == "Hours"


@given(st.lists(st.text()))
def test_unpack_string_list_inverts_repr(passages):
    assert unpack_string_list(repr(passages)) == passages


@pytest.mark.parametrize("text", ["[1] The shop opens.", '[{"price": 3}]', "[1, 2]", "['a', 3]"])
def test_unpack_string_list_keeps_other_text(text):
    assert unpack_string_list(text) == text


def test_check_rejects_non_string_question(judge):
    with pytest.raises(InputError, match="question must be a string"):
        check(OPENS, OPENS, question=3, judge=judge)


def test_assert_supported_marks_unsupported_words(judge):
    with pytest.raises(AssertionError, match=r"(?s)to ⟦stderr⟧.*do not contain “stderr”"):
        assert_supported("It logs to a file.", "It logs to `stderr`.", judge=judge)
    with pytest.raises(AssertionError, match="only refuses"):
        assert_supported(OPENS, REFUSAL, judge=judge)
    assert assert_supported(OPENS, REFUSAL, allow_refusal=True, judge=judge).refused


def test_assert_passed_names_failed_records(judge):
    log = [{"id": "q7", "answer": "It sells bread.", "passages": [OPENS]}, {"answer": OPENS}]
    with pytest.raises(AssertionError, match=r"(?s)id q7.*sells bread.*record 2: .* no passages"):
        assert_passed(check_log(log, judge=judge))


def test_html_report_marks_unsupported_words(judge):
    result = check("It logs to a file.", "It logs to `a<b`.", judge=judge)
    assert "<mark>a&lt;b</mark>" in html_report(result)


def test_results_have_short_repr(judge):
    result = check_log([{"answer": f"{OPENS} " * 50, "passages": [OPENS]}], judge=judge)
    claim = result.claims[0]
    assert repr(result) == "<LogResult passed: 50 supported, 0 contradicted, 0 unsupported>"
    assert all(len(repr(item)) < 160 for item in (result.answers[0], claim, claim.verdict, judge))


def test_judge_pickles_as_its_configuration():
    judge = Judge("direct", "none", labels=2, min_confidence=0.6)
    assert pickle.loads(pickle.dumps(judge)).config == judge.config
