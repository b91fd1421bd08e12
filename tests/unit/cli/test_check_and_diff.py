import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def document_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "en/index.md": "The shop opens at nine.\n\nThe bridge is closed to \x9b2J lorries.",
        "es/index.es.md": "At nine, the shop opens.",
    }.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text, "utf-8")


def test_check_exit_status_follows_threshold(run):
    command = "check", "es", "--claims", "en/index.md"
    text_result = run(*command)
    assert text_result.exit_code == 1 and "\x9b" not in text_result.output
    assert (
        "en/index.md:1: supported" in text_result.stdout
        and "es/index.es.md:1: At nine" in text_result.stdout
    )
    json_result = run(*command, "--threshold", 0.5, "--json", "--html", "report.html")
    assert (json_result.exit_code, json.loads(json_result.stdout)["supported"]) == (0, 0.5)
    assert "50.0% supported" in Path("report.html").read_text()


def test_check_reads_claims_from_standard_input(run):
    assert run("check", "en/index.md", "--claims", "-", input="The shop opens.").exit_code == 0
    assert run("check", "en/index.md", "--claims", "-", input="").exit_code == 2


@pytest.mark.parametrize(
    "sources",
    [["."], ["es", "en"], ["es/index.es.md", "es/../en/index.md"]],
    ids=["parent", "directory", "file"],
)
def test_check_excludes_claims_file_from_sources(run, sources):
    result = run("check", *sources, "--claims", "en/index.md", "--json")
    assert json.loads(result.stdout)["supported"] == 0.5
    assert "index.md" in result.stderr and "claims" in result.stderr


def test_check_accepts_claims_file_as_only_source(run):
    assert run("check", "es/index.es.md", "--claims", "es/index.es.md").exit_code == 0


@pytest.mark.parametrize("command", ["check es --claims en/index.md", "diff en es"])
def test_report_in_input_directory_is_not_read(run, command):
    first, second = (run(*command.split(), "--html", "es/report.html") for _ in range(2))
    assert second.exit_code == 1
    assert second.stdout.startswith(
        first.stdout.rpartition("\n\n")[0] + "\n\nSkipped es/report.html: xentail report\n"
    )


def test_check_fails_on_invalid_log_line(run):
    record = json.dumps({"answer": "It rains.", "passages": ["It rains."]})
    Path("log.jsonl").write_text(f"{record}\n")
    assert run("check", "log.jsonl").exit_code == 0
    Path("log.jsonl").write_text(f"{record}\n{{oops\n")
    result = run("check", "--claims", "log.jsonl", "--json", "--html", "log.html")
    assert result.exit_code == 2 and "log.jsonl, line 2" in result.stderr
    assert len(json.loads(result.stdout)["claims"]) == 1
    assert "Not checked" in Path("log.html").read_text()


def test_diff_fails_until_findings_are_accepted(run):
    Path("en/new.md").write_text("Prices have risen.")
    result = run("diff", "en", "es", "--json", "--html", "report.html")
    findings = json.loads(result.stdout)["findings"]
    assert result.exit_code == 1
    assert [
        (finding["kind"], finding["a"]["file"], finding["a"]["line"]) for finding in findings
    ] == [
        ("only_in_a", "en/index.md", 3),
        ("only_in_a", "en/new.md", 1),
    ]
    text_result = run("diff", "en", "es", "--threshold", 0.5)
    assert text_result.exit_code == 0 and text_result.stdout.splitlines()[-1].startswith(
        "forward: "
    )
    command = "diff", "en", "es", "--accepted", "known.json"
    assert "Add --accept" in run(*command).stderr
    assert run(*command, "--accept").exit_code == 0
    accepted = run(*command)
    assert accepted.exit_code == 0 and "0 conflicts, 2 accepted" in accepted.stdout
    assert accepted.stdout.endswith("say the same, apart from what was accepted\n")
    Path("en/new.md").unlink()
    assert "known.json: 0 added, 1 removed" in run(*command, "--accept").stderr


@pytest.mark.parametrize(
    "command",
    [
        "check en/index.md",
        "check es --claims en/index.md --html en/index.md",
        "check es --claims en/index.md --html nowhere/report.html",
        "check en --claims es/index.es.md --html en/index.md",
        "check en --claims en/index.md",
        "check - --claims -",
        "diff - -",
        "diff en es --html en/index.md",
        "diff en es --accept",
        "diff en es --accepted missing.json",
        "diff en es --accepted en/index.md --accept",
        "diff en es/index.es.md",
    ],
)
def test_invalid_arguments_exit_with_2_without_writing(run, command):
    assert run(*command.split()).exit_code == 2
    assert Path("en/index.md").read_text().startswith("The shop")


def test_encoding_option_applies_to_documents_and_logs(run):
    sentence = "Магазин открывается в девять."
    Path("ru.txt").write_text(sentence, "koi8-r")
    record = json.dumps({"answer": sentence, "passages": sentence}, ensure_ascii=False)
    Path("ru.jsonl").write_text(record, "koi8-r")
    Path("empty.txt").touch()

    def run_json(command):
        return json.loads(run(*command.split(), "--json", "--encoding", "koi8-r").stdout)

    for command in "check ru.txt --claims ru.txt", "check ru.jsonl":
        (claim,) = run_json(command)["claims"]
        assert claim["text"] == claim["evidence"][0]["text"] == sentence
    assert run_json("diff ru.txt empty.txt")["findings"][0]["a"]["text"] == sentence


def test_check_prints_failed_answer_of_log(run):
    record = {"actual_output": "The shop opens at nine.", "context": ["The shop opens at nine."]}
    record["retrieval_context"] = "The bridge is closed.|The shop never opens."
    Path("log.jsonl").write_text(json.dumps(record))
    result = run("check", "log.jsonl")
    assert result.exit_code == 1 and "not checked" not in result.stdout
    assert "passage 2:1: The shop never opens." in result.stdout
