"""The displayed text of numeric cells. The workbook reader returns only the stored number."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import IO, Any
from xml.etree import ElementTree

from xentail.formats.records import MAX_COLUMNS

type CellIndex = tuple[int, int]
"""A cell's row and column, from 0."""

# The built-in formats of ECMA-376, 18.8.30, that have no date, fraction or locale's currency.
_BUILTIN_FORMATS = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
_FORMAT_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|[0#?.][0#?.,]*|general|.', re.I | re.S)
_MAX_FORMAT_LENGTH = 255
_CELL_REFERENCE = re.compile(r"([A-Z]{1,7})(\d{1,12})")
_ODS_NUMBER_TYPES = ("float", "percentage", "currency")


def read_display_texts(data: bytes, sheet: str, rows: list[list[Any]]) -> dict[CellIndex, str]:
    """Return the displayed text of the formatted numbers in one sheet.

    Args:
        data: An xlsx, xls or ods file.
        sheet: The sheet's name.
        rows: The sheet's stored values, from cell A1.
    """
    if not any(type(cell) in (int, float) for cells in rows for cell in cells):
        return {}
    if not data.startswith(b"PK"):
        return _apply_formats(_read_xls_formats(data, sheet), rows)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "content.xml" in archive.namelist():
            return dict(_read_ods_texts(archive.open("content.xml"), sheet))
        if "xl/styles.xml" in archive.namelist():
            return _apply_formats(_read_xlsx_formats(archive, sheet), rows)
    return {}


def format_number(number: float, code: str) -> str | None:
    """Return `number` in the spreadsheet number format `code`, without thousands separators.

    Returns:
        None if `code` has a date, a fraction, an exponent or a condition, or shows no digit.
    """
    sections: list[list[str]] = [[]]
    for token in _FORMAT_TOKEN.findall(code[:_MAX_FORMAT_LENGTH]):
        if re.fullmatch(r"(?i)[ymdhse/]|\[[<>=].*", token):
            return None
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    has_negative_section = number < 0 and len(sections) > 1
    tokens = sections[1 if has_negative_section else 0]
    patterns = [token for token in tokens if re.fullmatch(r"(?i)general|.*[0#?][.,]*", token)]
    patterns = [token for token in patterns if token[0] not in "\\_*"]
    if len(patterns) != 1:
        return None
    # Spreadsheets keep 15 significant digits, which hides the binary rounding error.
    digits = _format_digits(Decimal(f"{abs(number):.15g}") * 100 ** tokens.count("%"), patterns[0])
    text = "".join(digits if token == patterns[0] else _get_literal(token) for token in tokens)
    text = text.strip()
    if number < 0 and not (has_negative_section and re.search("[-\u2212]", text)):
        return "-" + text.strip("()")  # a color or parentheses would not read as a sign
    return text


def _format_digits(number: Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return f"{number.normalize():f}"
    unscaled = pattern.rstrip(",")
    number /= 1000 ** (len(pattern) - len(unscaled))
    integer_pattern, _, decimal_pattern = unscaled.replace(",", "").partition(".")
    step = Decimal(10) ** -len(decimal_pattern)
    rounded = number.quantize(step, ROUND_HALF_UP, Context(prec=2000))
    integer, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_pattern.count("0"), "0")
    return f"{integer.zfill(integer_pattern.count('0'))}.{decimals}".rstrip(".")


def _get_literal(token: str) -> str:
    if token.startswith("[$"):  # a currency symbol, then a locale
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "[": "", "_": "", "*": ""}.get(token[0], token)


def _apply_formats(
    formats: Iterator[tuple[CellIndex, str]], rows: list[list[Any]]
) -> dict[CellIndex, str]:
    texts = {}
    for (row, column), code in formats:
        value = rows[row][column] if 0 <= row < len(rows) and column < len(rows[row]) else None
        if (type(value) is int or type(value) is float) and (text := format_number(value, code)):
            texts[row, column] = text
    return texts


@lru_cache(maxsize=MAX_COLUMNS)
def parse_column_number(letters: str) -> int:
    """Return the number, from 1, of a column named by `letters` such as "AB"."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _iterate_elements(file: IO[bytes], *tags: str) -> Iterator[tuple[str, ElementTree.Element]]:
    """Yield each element whose local name is in `tags` as it ends, and then free it."""
    for _, element in ElementTree.iterparse(file):
        if (tag := element.tag.rpartition("}")[2]) in tags:
            yield tag, element
            element.clear()


def _get_attribute(element: ElementTree.Element, name: str, default: str = "") -> str:
    """Return the attribute with the local name `name`, in any namespace."""
    values = (value for key, value in element.items() if key.rpartition("}")[2] == name)
    return next(values, default)


def _read_xlsx_formats(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[CellIndex, str]]:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {str(format_id): code for format_id, code in _BUILTIN_FORMATS.items()}
    for element in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[element.get("numFmtId", "")] = element.get("formatCode", "")
    codes_by_style = {
        str(index): code
        for index, element in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (code := codes.get(element.get("numFmtId", ""))) and code.lower() != "general"
    }
    if not codes_by_style:
        return
    row_number = 0
    for _, row in _iterate_elements(archive.open(_find_sheet_path(archive, sheet)), "row"):
        row_number, column_number = int(row.get("r", row_number + 1)), 0
        for cell in row.iterfind("{*}c"):
            reference = _CELL_REFERENCE.fullmatch(cell.get("r", ""))
            column_number = parse_column_number(reference[1]) if reference else column_number + 1
            if code := codes_by_style.get(cell.get("s", "0")):
                yield (row_number - 1, column_number - 1), code


def _find_sheet_path(archive: zipfile.ZipFile, sheet: str) -> str:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    ids = {
        element.get("name"): _get_attribute(element, "id")
        for element in workbook.iterfind("{*}sheets/{*}sheet")
    }
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    return posixpath.normpath(posixpath.join("/xl", targets[ids[sheet]])).lstrip("/")


def _read_xls_formats(data: bytes, sheet: str) -> Iterator[tuple[CellIndex, str]]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
    )
    cells = book.sheet_by_name(sheet)
    for row in range(cells.nrows):
        for column, cell in enumerate(cells.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                if code and code.lower() != "general":
                    yield (row, column), code


def _read_ods_texts(content: IO[bytes], sheet: str) -> Iterator[tuple[CellIndex, str]]:
    """An ods file stores the displayed text beside each number."""
    texts: list[tuple[range, range, str]] = []
    row = 0
    for tag, element in _iterate_elements(content, "table", "table-row"):
        if tag == "table":
            if _get_attribute(element, "name") == sheet:
                break
            texts, row = [], 0
            continue
        rows = range(row, row := row + int(_get_attribute(element, "number-rows-repeated", "1")))
        column = 0
        for cell in element:
            count = int(_get_attribute(cell, "number-columns-repeated", "1"))
            text = " ".join("".join(p.itertext()) for p in cell.iterfind("{*}p")).strip()
            # A column that is too narrow shows only "###".
            if _get_attribute(cell, "value-type") in _ODS_NUMBER_TYPES and text.strip("#"):
                texts.append((rows, range(column, column + count), text))
            column += count
    for rows, columns, text in texts:
        yield from (((row, column), text) for row in rows for column in columns)
