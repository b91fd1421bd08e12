from pathlib import Path

import pytest

from xentail.formats import write_records


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for extension in "csv", "jsonl", "xlsx":
        record = {"id": 1, "text": "A dog barks.", "hypothesis": extension, "label": "neutral"}
        write_records([record], Path(f"pairs.{extension}"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("batch pairs.csv --sheet Test", "sheet applies only to xlsx files, not to pairs.csv"),
        ("batch pairs.xlsx --each answer", "each applies only to"),
        ("batch - --input-format csv --each answer", "each applies only to"),
        ("eval pairs.jsonl --delimiter ;", "delimiter applies only to"),
        ("features pairs.xlsx --engine lexical -o f.csv --no-quotes", "quotes applies only to"),
        ("train pairs.csv pairs.jsonl -o m.json --sheet Test", "not to pairs.csv or pairs.jsonl"),
        ("corpus translate pairs.csv --to es --each answer", "each applies only to"),
        ("corpus grade -o pairs.xlsx --sheet Test", "no file is given"),
        (
            "corpus merge --text-from pairs.csv --hypothesis-from pairs.csv --sheet T",
            "sheet applies only to",
        ),
    ],
)
def test_read_option_is_rejected_when_no_file_supports_it(run, command, message):
    result = run(*command.split())
    assert result.exit_code == 2 and message in result.stderr


def test_read_option_is_accepted_when_one_file_supports_it(run):
    result = run("corpus", "merge", "pairs.csv", "pairs.xlsx", "--delimiter", ",")
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 2)


def test_format_detection_does_not_consume_pipe(run):
    result = run("corpus", "merge", "-", "--each", "h", input='{"t": "a", "h": ["b", "c"]}')
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 2)
