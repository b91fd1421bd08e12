import json
from xml.etree import ElementTree

import pytest

from tests.fakes import FakeEngine, create_fake_judge
from xentail.documents import answer_log, check_log
from xentail.documents.log_run import LogRun

OPENS = "The shop opens at nine."
ANSWERS = [OPENS, "The shop never opens at nine.", "I cannot say.", "Hello! The shop sells bread."]


@pytest.fixture
def log_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(answer_log, "ANSWER_BATCH_SIZE", 2)
    lines = [json.dumps({"answer": answer, "passages": [OPENS]}) + "\n" for answer in ANSWERS]
    (path := tmp_path / "log.jsonl").write_text("".join(lines))
    return path


def test_check_streams_same_json_as_library(run, log_path):
    result = run("check", log_path, "--format", "json")
    assert json.loads(result.stdout) == check_log(log_path, judge=create_fake_judge()).to_dict()
    assert result.exit_code == 1


def test_check_reports_refusal_in_text(run, log_path):
    output = run("check", log_path).stdout
    assert "(id 3)\nrefused\n" in output
    assert output.endswith("1 unsupported); 1 refused; 2 skipped (refusal: 1, greeting: 1)\n")


def test_check_locates_ci_diagnostics_in_log(run, log_path):
    lines = run("check", log_path, "--format", "github").stdout.splitlines()
    assert [line.split(",title")[0] for line in lines] == [
        "::error file=log.jsonl,line=2",
        "::error file=log.jsonl,line=4",
    ]
    sarif = json.loads(run("check", log_path, "--format", "sarif").stdout)
    assert [item["ruleId"] for item in sarif["runs"][0]["results"]] == [
        "contradicted",
        "unsupported",
    ]


def test_check_writes_junit_failure_for_refusing_document(run, tmp_path):
    (source := tmp_path / "source.txt").write_text(OPENS)
    result = run("check", source, "--claims", "-", "--format", "junit", input="I cannot say.")
    assert ElementTree.fromstring(result.stdout).find(".//failure").get("type") == "no_claims"
    assert result.exit_code == 1


def test_check_uses_question_option(run, tmp_path):
    (source := tmp_path / "source.txt").write_text(OPENS)
    arguments = "check", source, "--claims", "-", "--question"
    assert run(*arguments, "The shop opens?", input="At nine.").exit_code == 0
    assert run(*arguments, "The shop closes?", input="At nine.").exit_code == 1


def test_check_resumes_interrupted_log(run, log_path, monkeypatch):
    expected = run("check", log_path, "--json", "-o", "complete.jsonl").stdout
    score_pairs, hypotheses, failing_words = FakeEngine.score_pairs, [], ["bread"]

    def score_or_interrupt(engine, pairs):
        hypotheses.extend(pair.hypothesis.text for pair in pairs)
        if any(word in text for word in failing_words for text in hypotheses):
            raise KeyboardInterrupt
        return score_pairs(engine, pairs)

    monkeypatch.setattr(FakeEngine, "score_pairs", score_or_interrupt)
    assert run("check", log_path, "-o", "out.jsonl").exit_code == 2
    changed = run("check", log_path, "-o", "out.jsonl", "--resume", "--threshold", "0.5")
    assert "was started with threshold" in changed.stderr
    hypotheses.clear()
    failing_words.clear()
    assert run("check", log_path, "--json", "-o", "out.jsonl", "--resume").stdout == expected
    assert hypotheses == ["The shop sells bread."]
    output, complete = (log_path.with_name(f"{name}.jsonl") for name in ("out", "complete"))
    assert output.read_text() == complete.read_text() and not list(output.parent.glob("*.partial"))


def test_log_run_yields_before_scoring_later_batches(log_path):
    judge = create_fake_judge()
    next(LogRun(log_path, judge, threshold=1, encoding=None).iterate_records())
    assert {hypothesis for _, hypothesis in judge.engine.scored_pairs} == set(ANSWERS[:2])


@pytest.mark.parametrize(
    "options",
    [["--resume"], ["--question", "Why?"], ["--json", "--format", "sarif"], ["-o", "log.jsonl"]],
    ids=["resume-without-output", "question", "two-formats", "output-is-input"],
)
def test_check_rejects_inconsistent_log_options(run, log_path, options):
    content = log_path.read_text()
    assert run("check", log_path, *options).exit_code == 2 and log_path.read_text() == content


def test_check_reads_csv_log(run, tmp_path):
    (path := tmp_path / "log.csv").write_text(f"answer,contexts\n{OPENS},\"['{OPENS}']\"\n")
    result = run("check", path, "--json")
    assert (result.exit_code, json.loads(result.stdout)["counts"]["supported"]) == (0, 1)
