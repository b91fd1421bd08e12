import logging
import subprocess
import sys

import pytest

from xentail import InputError
from xentail.formats import TableOptions, read_records
from xentail.formats.documents import Document
from xentail.formats.encoding import SAMPLE_BYTES, read_text

pytestmark = pytest.mark.integration  # Slow.


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s 20°C at the café.", "cp1252"),
        ("Кошка спит на диване, а собака лежит у двери и ждёт хозяина.", "cp1251"),
        ("猫がソファで寝ています。犬は玄関で待っています。", "cp932"),
        ("猫 é", "utf-16"),
        ("é", "utf-8-sig"),
        *(("El niño comió.", f"utf-{bits}-{end}") for bits in (16, 32) for end in ("le", "be")),
        ("The cat sleeps. " * 2000 + "Кошка спит, а собака лежит у двери. " * 9, "cp1251"),
        ("The cat sleeps.\n" * 2000 + "猫がソファで寝ています。犬は玄関で待っています。", "cp932"),
        ("a" * SAMPLE_BYTES + "é", "utf-8"),
        ("a" + "猫" * SAMPLE_BYTES, "utf-8"),
        ("Der Saal ist „groß“, schön und für Gäste geöffnet.", "cp1252"),
        ("It is \x1b[1mred\x1b[0m.", "utf-8"),
        ("Es \x1b[1mmás\x1b[0m.\x1a", "utf-8"),
        ("Dose: 12 µg per day.", "cp1252"),
        ("Żółw śpi w łóżku.", "cp1250"),
    ],
    ids=lambda value: value[:16],
)
def test_read_text_detects_encoding(tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(f"{text}\r\nend\r".encode(encoding))
    assert read_text(path) == f"{text}\nend\n"


def test_read_text_rejects_undecodable_byte_after_sample(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"a" * SAMPLE_BYTES + b" a caf\xe9 here")
    with pytest.raises(InputError, match=r"line 1: the byte 0xE9 after .* is not valid utf-8"):
        read_text(path)
    assert read_text(path, "cp1252").endswith("café here")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("row_count", [1, 5000])
def test_readers_name_line_when_byte_is_undecodable(tmp_path, line_end, row_count):
    prefix = f"text,hypothesis{line_end}" + f"Un café.,Coffee.{line_end}" * row_count
    line = "猫が寝ている。".encode()
    path = tmp_path / "a.csv"
    expected = rf"a.csv, line {row_count + 2}: .* not valid utf-8"
    for index in range(len(line)):
        path.write_bytes(prefix.encode() + line[:index] + b"\xff" + line[index + 1 :])
        with pytest.raises(InputError, match=expected):
            read_text(path, "utf-8")
        with pytest.raises(InputError, match=expected):
            list(read_records(path, options=TableOptions(encoding="utf-8")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_read_text_names_line_when_invalid_after_byte_order_mark(tmp_path, encoding):
    content = ("\ufeff上\nb\nc" + "\ud800d" * 9).encode(encoding, "surrogatepass")
    (path := tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"line 3: the byte 0x.. after 'c' is not valid utf"):
        read_text(path, encoding[:6])


@pytest.mark.parametrize("encoding", ["klingon", "zip", "punycode", "unicode_escape", "a\0"])
def test_read_text_rejects_name_when_not_file_encoding(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_text("a")
    with pytest.raises(InputError, match="not the name of a text encoding"):
        read_text(path, encoding)


def test_document_reports_encoding_only_when_legacy_is_guessed(tmp_path, caplog):
    caplog.set_level(logging.INFO, "xentail")
    data = "El niño comió pan.".encode("cp1252")
    assert Document.from_bytes(data, "a.txt").guessed_encoding == "Windows-1252"
    assert Document.from_bytes("El niño.".encode(), "a.txt").guessed_encoding is None
    (path := tmp_path / "a.txt").write_bytes(data)
    document = Document.from_file(path, encoding="cp1250")
    assert (document.text, document.guessed_encoding) == ("El nińo comió pan.", None)
    assert not caplog.messages
    Document.from_file(path)
    assert "as Windows-1252" in caplog.text


def test_import_leaves_csv_field_size_limit_unchanged():
    script = (
        "import csv; limit = csv.field_size_limit(); import xentail.formats; "
        "assert csv.field_size_limit() == limit"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_read_text_rejects_binary_oversized_or_missing_file(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(bytes(range(256)))
    with pytest.raises(InputError, match="not a text file"):
        read_text(path)
    with pytest.raises(InputError, match="limit of 10 characters"):
        read_text(path, "latin-1", limit=10)
    with pytest.raises(InputError, match="No such file"):
        read_text(tmp_path / "absent.txt")
