import json

import pytest

from xentail import InputError, Pair
from xentail.formats import ReadOptions, json_records, read_pairs, read_records, write_records

RECORDS = [{"text": "a", "hypothesis": "b"}, {"text": "c\u2028é", "hypothesis": "d"}]
LINES = "\n\n".join(json.dumps(record, ensure_ascii=False) for record in RECORDS)


@pytest.mark.parametrize("name", ["pairs.json", "pairs.jsonl", "pairs"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}),
        json.dumps({"data": RECORDS}, indent=2),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
    ids=["lines", "array", "indented array", "wrapper", "indented wrapper", "concatenated"],
)
def test_read_pairs_detects_json_layout_from_content(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8-sig")
    assert [row.pair for row in read_pairs(tmp_path / name)] == [Pair(**r) for r in RECORDS]


def test_read_pairs_isolates_invalid_json_lines(tmp_path):
    nested_line = '{"text": "a", "hypothesis": "b", "x": ' + "[" * 200 + "]" * 200 + "}"
    invalid_lines = ['{"text": "cut', "[" * 100_000, nested_line, "7", '{"text": "a", "text": "b"}']
    (path := tmp_path / "pairs.jsonl").write_text("\n".join([*invalid_lines, LINES]))
    rows = list(read_pairs(path))
    causes = "unterminated string", "nested deeper", "nested deeper", "JSON object", "twice"
    for number, cause in enumerate(causes, 1):
        assert f"line {number}: " in rows[number - 1].error
        assert cause in rows[number - 1].error
    assert [row.pair for row in rows[5:]] == [Pair(**record) for record in RECORDS]


def test_read_records_reports_line_of_truncated_array(tmp_path):
    records = [{"text": "é\\" * (n % 300), "n": n, "flag": True} for n in range(3000)]
    (path := tmp_path / "a.json").write_text(json.dumps(records, indent=1)[:-4])
    parsed_records = read_records(path)
    for record, expected in zip(records[:-1], parsed_records, strict=False):
        assert expected.values == record
        assert expected.location.endswith(f"line {2 + 5 * record['n']}")
    with pytest.raises(InputError, match="line 15001: not valid JSON"):
        next(parsed_records)


def test_read_pairs_accepts_arrays_without_header(tmp_path):
    (path := tmp_path / "a.json").write_text('[["a", "b"], ["c", "d"]]')
    with pytest.raises(InputError, match="turn off the header option"):
        list(read_pairs(path))
    rows = read_pairs(path, ReadOptions(header=False))
    assert [row.pair for row in rows] == [Pair("a", "b"), Pair("c", "d")]


def test_write_records_escapes_unsafe_json_characters(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"x": NaN, "y": "\\ud800 \\u2028 \\u0085"}')
    write_records(
        (record.values for record in read_records(path)), output_path := tmp_path / "b.jsonl"
    )
    assert output_path.read_text().splitlines() == ['{"x": null, "y": "\\ud800 \\u2028 \\u0085"}']


def test_read_records_rejects_item_over_length_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_RECORD_CHARACTERS", 100)
    write_records([{"text": "a"}, {"text": "a" * 100}], path := tmp_path / "a.json")
    with pytest.raises(InputError, match="line 3: a row is longer than the limit"):
        list(read_records(path))
