import zipfile

import pytest
import xlsxwriter
import xlwt

from xentail import Pair
from xentail.formats import read_pairs
from xentail.formats.number_formats import format_number


@pytest.mark.parametrize(
    ("number", "code", "expected"),
    [
        (0.4, "0%", "40%"),
        (0.285, "0%", "29%"),
        (-0.07, "0.0\\ %", "-7.0 %"),
        (40, '0"%"', "40%"),
        (1234.5, "#,##0.00\\ [$€-407]", "1234.50 €"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "-$5"),
        (-5, "0.0;-0.0", "-5.0"),
        (12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.00"),
        (2_500_000, '0.0,," million"', "2.5 million"),
        (1.5, 'General" kg"', "1.5 kg"),
        (2134, "00000", "02134"),
        (3.1, "0.0##", "3.1"),
        (0.5, "# ?/?", None),
        (1e9, "0.00E+00", None),
        (45000, "yyyy", None),
        (7, "@", None),
    ],
)
def test_format_number_returns_displayed_text(number, code, expected):
    assert format_number(number, code) == expected


HEADER = "id", "text", "hypothesis", "score"
CELLS = (7, "000"), ("A quarter agreed.", "General"), (0.25, "0%"), (0.256, "0%")


def write_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet().write(2, 3, 1)
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, HEADER)
        for column, (value, code) in enumerate(CELLS, 1):
            sheet.write(2, column, value, book.add_format({"num_format": code}))


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Pairs")
    for column, (name, (value, code)) in enumerate(zip(HEADER, CELLS, strict=True), 1):
        sheet.write(1, column, name)
        sheet.write(2, column, value, xlwt.easyxf(num_format_str=code))
    book.save(path)


def write_ods(path):
    def build_row(cells):
        content = "".join(
            f'<table:table-cell office:value-type="{kind}" {value}><text:p>{text}</text:p>'
            "</table:table-cell>"
            for kind, value, text in cells
        )
        padding = '<table:table-cell table:number-columns-repeated="2"/>'
        return f"<table:table-row>{padding}{content}</table:table-row>"

    rows = build_row(("string", "", name) for name in HEADER) + build_row(
        [
            ("float", 'office:value="7"', "007"),
            ("string", "", "A quarter agreed."),
            ("percentage", 'office:value="0.25"', "25%"),
            ("percentage", 'office:value="0.256"', "26%"),
        ]
    )
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0"'
        for prefix in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:spreadsheet {namespaces}><table:table table:name="Pairs">{rows}'
            "</table:table></office:spreadsheet>",
        )


@pytest.mark.parametrize(
    ("name", "write_file"), [("a.xlsx", write_xlsx), ("a.xls", write_xls), ("a.ods", write_ods)]
)
def test_read_pairs_uses_displayed_text_only_for_pair_and_id(tmp_path, name, write_file):
    write_file(tmp_path / name)
    [row] = read_pairs(tmp_path / name)
    assert (row.id, row.pair) == ("007", Pair("A quarter agreed.", "25%"))
    assert row.record["hypothesis"] == "25%"
    assert row.fields == {"score": 0.256}
