import zipfile
from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml

from tests.document_files import create_pdf, save_docx
from xentail import InputError
from xentail.formats.documents import Document, pdf_text
from xentail.formats.documents import document as document_module
from xentail.formats.documents.docx import MAX_DOCX_XML_BYTES

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.mark.parametrize("name", ["a.txt", "A.MD", "a.rst"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_from_bytes_ignores_encoding_and_line_ends(name, line_end, encoding):
    lines = ["El niño pagó 5 € por el café.", "", "¿Qué pasó después? “Nada”, según él."]
    document = Document.from_bytes(line_end.join(lines).encode(encoding), name)
    assert document.text == "\n".join(lines)
    assert [document.get_line_number(block.start) for block in document.blocks] == [1, 3]


def test_json_leaves_become_statements():
    source = '{"inn": {"open_days": ["Mon", 1.50],\n"note": "Caf\\u00e9.", "a": null, "b": []}}'
    document = Document.from_text(source, kind="json")
    assert document.text.split("\n\n") == [
        "inn open_days: Mon.",
        "inn open_days: 1.50.",
        "inn note: Café.",
        "inn a: null.",
        "inn b: [].",
    ]
    assert [document.get_line_number(block.start) for block in document.blocks] == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_csv_cells_become_statements(delimiter):
    source = 'inn|view\nRose|"sea, ""far"""\n'.replace("|", delimiter)
    assert Document.from_text(source, kind="csv").text == 'inn | view\n\nRose, view: sea, "far".'


@pytest.mark.parametrize(
    ("before", "after", "title"),
    [
        ("Price list\n\n", "", ["Price list"]),
        ("Price list, 2027;;\n;;\n", "", ["Price list, 2027"]),
        ("sep=;\n", "", []),
        ("```csv\n", "```\n", []),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", ";\n"])
def test_csv_header_is_found_below_titles(before, after, title, line_end):
    table = line_end.join(["inn;rooms;price", "Rose;12;1,50", "Crown;8;2,75", ""])
    statements = Document.from_text(before + table + after, kind="csv").text.split("\n\n")
    assert statements == [
        *title,
        "inn | rooms | price",
        *("Rose, rooms: 12.", "Rose, price: 1,50.", "Crown, rooms: 8.", "Crown, price: 2,75."),
    ]


def test_csv_header_may_have_empty_first_cell():
    assert Document.from_text(",rooms\nRose,12\n", kind="csv").text == "rooms\n\nRose, rooms: 12."


def test_csv_cell_may_exceed_default_field_size_limit():
    text = "word " * 30_000 + "end."
    assert Document.from_text(f"inn,notes\nRose,{text}\n", kind="csv").text.endswith(text)


def test_docx_excludes_deleted_hidden_and_margin_text():
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "Draft"
    paragraph = file.add_paragraph("It costs ")
    paragraph.add_run("about ").font.hidden = True
    paragraph.add_run("six ").font.double_strike = True
    paragraph._p.extend(
        [
            parse_xml(f"<w:del {NAMESPACE}><w:r><w:delText>two</w:delText></w:r></w:del>"),
            parse_xml(f"<w:ins {NAMESPACE}><w:r><w:t>three &lt;euros&gt;.</w:t></w:r></w:ins>"),
        ]
    )
    document = Document.from_bytes(save_docx(file), "a.docx")
    assert document.text == "It costs three <euros>."
    assert [(item.reason, item.text) for item in document.skipped] == [
        ("page_margin", "Draft"),
        ("hidden", "about"),
        ("deleted", "six"),
    ]


def test_docx_reads_raised_text_as_superscript():
    file = docx.Document()
    run = f'<w:r {NAMESPACE}><w:rPr><w:position w:val="8"/></w:rPr><w:t>9</w:t></w:r>'
    file.add_paragraph("10")._p.append(parse_xml(run))
    assert Document.from_bytes(save_docx(file), "a.docx").text == "10^9"


INVALID_FILES = {
    "scan.pdf": (create_pdf(""), "run OCR"),
    "cut.pdf": (create_pdf("Cut.")[:200], "cannot be read as PDF"),
    "a.docx": (b"plain", "cannot be read as DOCX"),
    "a.rtf": (b"{\\rtf1 Hello}", "save it as"),
    "a.txt": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
    "a.jsonl": (b'{"a": 1}\n{"a": }', "line 2: invalid JSON"),
    "a.csv": (b'a,b\n1,"2\n3,4', "line 2: invalid CSV"),
    "a.rst": (b"One.\n" + b"a" * 10_001, "line 2: the line is longer"),
    "a.html": (b"<table>" + b"<td colspan=1000>" * 1001, "more than 1,000,000 cells"),
    "a.json": (b'{"%s": [%s0]}' % (b"k" * 100_000, b"0," * 200), "too much text"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_from_bytes_names_file_and_cause_when_invalid(name):
    data, message = INVALID_FILES[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        Document.from_bytes(data, name)


def test_readers_enforce_size_limits(monkeypatch, tmp_path):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(MAX_DOCX_XML_BYTES + 1))
    with pytest.raises(InputError, match=r"a\.docx unpacks to"):
        Document.from_bytes(file.getvalue(), "a.docx")
    monkeypatch.setattr(pdf_text, "MAX_PDF_PAGES", 1)
    with pytest.raises(InputError, match="2 pages; the limit is 1"):
        Document.from_bytes(create_pdf("One.", "Two."), "a.pdf")
    with pytest.raises(InputError, match="the limit is 10,000,000"):
        Document.from_text("a" * 10_000_001)
    monkeypatch.setattr(document_module, "MAX_FILE_BYTES", 4)
    (path := tmp_path / "a.txt").write_text("Hello.")
    with pytest.raises(InputError, match="larger than the limit"):
        Document.from_file(path)


def test_csv_cell_may_be_quoted_after_space():
    document = Document.from_text('inn, view\nRose, "sea, far"\n', kind="csv")
    assert document.text == "inn | view\n\nRose, view: sea, far."
