import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from xentail import InputError
from xentail.formats import Record, read_pairs, read_records, write_records
from xentail.formats.registry import FORMATS, FormatSpec

RECORDS = [{"id": 1, "t": 'a, "é"', "h": "b", "label": "YES"}, {"t": "c\nd", "h": "e", "x": [1]}]


def test_read_records_finds_header_by_required_columns(tmp_path):
    (path := tmp_path / "grades.csv").write_text("Grades;;\nID;Nota;Comment\n4;Good;\n")
    [record] = read_records(path, [("id",), ("grade", "nota")])
    assert record.values == {"ID": "4", "Nota": "Good", "Comment": ""}
    assert record.location.endswith("line 3")


def test_write_records_includes_every_column(tmp_path):
    write_records([{"a": 1}, {"b": {"c": None}}], path := tmp_path / "a.csv")
    assert path.read_bytes() == b'a,b\r\n1,\r\n,"{""c"": null}"\r\n'


@pytest.mark.parametrize("format_name", FORMATS)
def test_write_records_keeps_old_file_on_error(tmp_path, format_name):
    def iterate_then_fail():
        yield from RECORDS
        raise InputError("stopped")

    (path := tmp_path / f"a.{format_name}").write_text("old")
    with pytest.raises(InputError):
        write_records(iterate_then_fail(), path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_records_reject_unsupported_formats(tmp_path):
    (path := tmp_path / "a.jsonl.gz").write_bytes(b"\x1f\x8b\x08")
    with pytest.raises(InputError, match="compressed"):
        list(read_records(path))
    with pytest.raises(InputError, match=r"end its name in \.jsonl"):
        write_records([], tmp_path / "a.xls")


random_bytes = st.binary(max_size=3) | st.sampled_from(
    [bytes([mark]) for mark in b'"<>&[]{},\t\r\n\\']
)


@pytest.mark.parametrize("format_name", FORMATS)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 5), random_bytes), max_size=4))
def test_read_pairs_names_file_when_content_is_corrupt(tmp_path, format_name, edits):
    write_records(RECORDS, path := tmp_path / f"pairs.{format_name}")
    content = bytearray(path.read_bytes())
    for fraction, length, inserted in edits:
        start = int(fraction * len(content))
        content[start : start + length] = inserted
    path.write_bytes(content)
    try:
        errors = [row.error for row in read_pairs(path) if not row.pair]
    except InputError as error:
        errors = [str(error)]
    assert all(path.name in error for error in errors)


def test_records_round_trip_in_newly_registered_format(tmp_path, monkeypatch):
    def read_toml(stream, name, required_columns, options):
        return (Record(name, values) for values in tomllib.loads(stream.read())["pair"])

    def write_toml(records, path, layout):
        path.write_text("".join(f"[[pair]]\nt = {record['t']!r}\n" for record in records))

    monkeypatch.setitem(FORMATS, "toml", FormatSpec((".toml",), read_toml, write_toml))
    write_records([{"t": "a"}, {"t": "b"}], path := tmp_path / "a.toml")
    assert path.read_text().startswith("[[pair]]")
    assert [record.values for record in read_records(path, [("t",)])] == [{"t": "a"}, {"t": "b"}]
