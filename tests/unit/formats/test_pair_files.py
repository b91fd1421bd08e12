import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from xentail import InputError, Pair
from xentail.formats import ReadOptions, Row, read_pairs, validate_rows, write_pairs
from xentail.formats.registry import FORMATS
from xentail.labels import LabelSet


@pytest.fixture
def read_jsonl(tmp_path):
    def read_lines(*records, **options):
        path = tmp_path / "pairs.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        return list(read_pairs(path, ReadOptions(**options)))

    return read_lines


@pytest.mark.parametrize(
    "names",
    [
        ("text", "hypothesis", "label"),
        ("premise", "claim", "gold_label"),
        ("Sentence 1", "SENTENCE_2", "Gold Label"),
        ("t", "h", "entailment"),
        ("t1", "t2", "value"),
        ("sentence_A", "sentence_B", "entailment_judgment"),
    ],
)
def test_read_pairs_finds_column_aliases(read_jsonl, names):
    [row] = read_jsonl(dict(zip(names, ("a", "b", "Neutral"), strict=True), topic="NA"))
    assert (row.id, row.pair, row.label) == ("1", Pair("a", "b"), "neutral")
    assert row.fields == {"topic": "NA"}


def test_read_pairs_prefers_explicit_nested_columns(read_jsonl):
    record = {"premise": "a", "text": "b", "meta": {"key": "k7"}}
    [row] = read_jsonl(record, hypothesis_column="text", id_column="meta.key")
    assert (row.id, row.pair, row.fields) == ("k7", Pair("a", "b"), {"meta": {"key": "k7"}})


def test_read_pairs_lists_header_when_column_is_missing(read_jsonl):
    with pytest.raises(
        InputError, match=r"no 'hypothesis' column, only 'text', 'answer'.*hypothesis_column"
    ):
        read_jsonl({"text": "a", "answer": "b"})
    with pytest.raises(InputError, match="no 'key' column"):
        read_jsonl({"text": "a", "hypothesis": "b"}, id_column="key")


def test_read_pairs_isolates_invalid_rows(read_jsonl):
    rows = read_jsonl(
        {"text": "a"},
        {"text": " ", "hypothesis": "b"},
        {"text": {"a": 1}, "hypothesis": "b"},
        {"text": "a", "hypothesis": "b", "text_lang": "no such language"},
        {"text": "a", "hypothesis": "b", "label": "maybe"},
        {"text": 42, "hypothesis": "None"},
    )
    causes = "hypothesis is missing", "text is empty", "not dict", "no such language", "'maybe'"
    for number, (row, cause) in enumerate(zip(rows, causes, strict=False), 1):
        assert row.pair is None
        assert f"pairs.jsonl, line {number}: " in row.error
        assert cause in row.error
    assert rows[-1].pair == Pair("42", "None")
    with pytest.raises(InputError, match=r"line 1: .* \(and 4 more\)"):
        validate_rows(rows)


def test_read_pairs_reads_per_row_language_and_translation(read_jsonl):
    first, second = read_jsonl(
        {"text": "Hola", "hypothesis": "Hi", "text_lang": "es-MX", "text_translation": "Hello"},
        {"text": "Hola", "hypothesis": "Hi", "text_lang": "", "text_translation": None},
    )
    assert first.pair == Pair("Hola", "Hi", "es", text_translation="Hello")
    assert second.pair == Pair("Hola", "Hi")


def test_read_pairs_accepts_one_column_for_both_languages(read_jsonl):
    record = {"text": "a", "hypothesis": "b", "lang": "fr"}
    [row] = read_jsonl(record, text_lang_column="lang", hypothesis_lang_column="lang")
    assert row.pair == Pair("a", "b", "fr", "fr")


@pytest.mark.parametrize(
    "passages", [["One.", "", "Two."], [{"text": "One."}, {"sentence": "Two."}]]
)
def test_read_pairs_joins_passage_list(read_jsonl, passages):
    assert read_jsonl({"evidence": passages, "claim": "b"})[0].pair.text == "One.\n\nTwo."


def test_read_pairs_expands_list_with_each_option(read_jsonl):
    record = {
        "context": "a",
        "note": 1,
        "answer": [{"sentence": "b"}, {"sentence": "c", "note": 2}],
    }
    rows = read_jsonl(record, each="answer", hypothesis_column="sentence")
    assert [row.pair for row in rows] == [Pair("a", "b"), Pair("a", "c")]
    assert rows[1].location.endswith("line 1, answer 2")
    assert rows[1].fields == {"outer_note": 1, "note": 2}


def test_read_pairs_requires_order_for_numeric_labels(read_jsonl):
    record = {"text": "a", "hypothesis": "b", "label": 2}
    with pytest.raises(InputError, match=r"line 1: the label 2 is a number.*label_order"):
        read_jsonl(record)
    assert read_jsonl(record, label_order=("contradiction", "neutral", "entailment"))[0].label == (
        "entailment"
    )
    assert read_jsonl(record | {"label_text": "contradiction"})[0].label == "contradiction"
    assert read_jsonl(record, gold=False)[0].fields == {"label": 2}


def test_read_pairs_reads_label_file(read_jsonl, tmp_path):
    label_path = tmp_path / "key.txt"
    label_path.write_bytes(b"YES\r\nNO\r\n")
    record = {"text": "a", "hypothesis": "b"}
    rows = read_jsonl(record, record, label_file=label_path)
    assert [row.label for row in rows] == ["entailment", "no_entailment"]
    with pytest.raises(InputError, match=r"has 2 lines, but .* has 1 pairs"):
        read_jsonl(record, label_file=label_path)


texts = st.text(st.sampled_from("a é猫😀\"',;\t\n\r=+-@<>&\\_x0\x0c\x00\u2028"), max_size=8)
sentences = texts.filter(lambda text: text and text == text.strip())


@pytest.mark.parametrize("format_name", FORMATS)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_write_pairs_round_trips(tmp_path, format_name, data):
    labels = st.sampled_from(
        data.draw(st.sampled_from([label_set.labels for label_set in LabelSet]))
    )
    examples = data.draw(st.lists(st.tuples(sentences, sentences, labels, sentences), max_size=4))
    rows = [
        Row(f"p{index}", "", Pair(text, hypothesis), label, {"my note": note, "source_id": "7"})
        for index, (text, hypothesis, label, note) in enumerate(examples)
    ]
    write_pairs(rows, path := tmp_path / f"pairs.{format_name}")
    parsed_rows = read_pairs(path, ReadOptions(encoding="utf-8"))
    assert [replace(row, location="") for row in parsed_rows] == rows


def test_write_pairs_respells_labels_when_ambiguous(read_jsonl, tmp_path):
    rows = read_jsonl(
        *({"t": "a", "h": "b", "entailment": gold} for gold in ("YES", "NO", "UNKNOWN"))
    )
    path = tmp_path / "out.xml"
    write_pairs(rows, path)
    assert 'entailment="NO"' in path.read_text()
    write_pairs(rows[:2], path)
    assert [row.label for row in read_pairs(path)] == ["entailment", "contradiction"]


@pytest.mark.parametrize("format_name", FORMATS)
def test_write_pairs_renames_field_with_reserved_name(tmp_path, format_name):
    fields = {"premise": "old", "label": "0"}
    write_pairs(
        [Row("1", "", Pair("a", "b"), "neutral", fields)], path := tmp_path / f"a.{format_name}"
    )
    [row] = read_pairs(path)
    assert (row.pair, row.label) == (Pair("a", "b"), "neutral")
    assert sorted(row.fields.values()) == ["0", "old"]


def read_unlabeled_rows(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, "utf-8")
    return list(read_pairs(path, ReadOptions(gold=False)))


def test_read_pairs_accepts_concatenated_csv_files(tmp_path):
    content = '\ufefftext,hypothesis\na,b\n\ufeff"text","hypothesis"\nc,d\nText,Hypothesis\ne,f\n'
    assert [row.pair.text for row in read_unlabeled_rows(tmp_path, "a.csv", content)] == [
        "a",
        "c",
        "e",
    ]


def test_read_pairs_detects_shifted_row_with_blank_last_cell(tmp_path):
    shifted_row, valid_row = read_unlabeled_rows(
        tmp_path, "a.csv", "text,hypothesis,note\nYes, he did.,He did.,\na,b,c,\n"
    )
    assert "line 2: the row has 4 cells and the header 3" in shifted_row.error
    assert valid_row.pair == Pair("a", "b")


def test_read_pairs_rejects_column_oriented_json(tmp_path):
    (row,) = read_unlabeled_rows(
        tmp_path, "a.json", '{"text": ["a", "c"], "hypothesis": ["b", "d"]}'
    )
    assert "write an object for each pair" in row.error


def test_read_pairs_treats_na_language_as_missing(tmp_path):
    (row,) = read_unlabeled_rows(
        tmp_path, "a.csv", "text,hypothesis,text_lang,hypothesis_lang\nNA,None,NA,es\n"
    )
    assert row.pair == Pair("NA", "None", None, "es")
