"""The reader of gettext PO catalogs."""

import gettext
import re
from bisect import bisect_left
from collections.abc import Iterator

from more_itertools import map_reduce

from xentail.errors import InputError
from xentail.formats.localization.units import Message, TranslationUnit

# polib splits lines at these characters too, although they are valid inside a string.
_EXTRA_LINE_SEPARATOR = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_STRING_LINE = re.compile(r'(?:(msg[\w\[\]]+)\s+)?"(?:[^"\\]|\\.)*+"')
_PLURAL_EXPRESSION = re.compile(r"plural\s*=([^;]+)")
# GNOME and KDE catalogs store the translators' names as the translation of these.
_CREDITS_ID = re.compile("translator[-_]credits|Your (?:names|emails)")
_SAMPLE_COUNTS = range(200)


def read_po(content: str, name: str) -> Iterator[TranslationUnit]:
    """Yield a unit for each entry, and for each form of a plural. Obsolete entries are omitted.

    A unit's key is its context, if it has one, followed by the index of a plural form.
    """
    import polib

    content = _EXTRA_LINE_SEPARATOR.sub(" ", content)
    keyword_lines = _locate_keywords(content, name)
    try:
        # The line feed keeps polib from interpreting a short content as a path.
        catalog = polib.pofile(content + "\n", encoding="utf-8")
    except OSError as error:
        line, cause = re.split(r"\(line (\d+)\)", str(error))[1:]
        raise InputError(f"{name}, line {line}: not valid PO{cause}") from None
    counts_by_form = _evaluate_plural_forms(catalog.metadata, name)
    for entry in catalog:
        if entry.obsolete:
            continue
        source_line = _find_next_line(keyword_lines["msgid"], entry.linenum)
        forms = entry.msgstr_plural or {None: entry.msgstr}
        if entry.msgstr_plural and "Plural-Forms" in catalog.metadata:
            forms = dict.fromkeys(sorted(counts_by_form), "") | forms  # A missing form is empty.
        for index, text in forms.items():
            keyword = "msgstr" if index is None else f"msgstr[{index}]"
            count = None if index is None else counts_by_form.get(index)
            is_singular = index is None or count == 1
            yield TranslationUnit(
                " ".join(filter(None, (entry.msgctxt, None if index is None else keyword))) or None,
                Message(entry.msgid if is_singular else entry.msgid_plural, source_line),
                Message(text, _find_next_line(keyword_lines.get(keyword, []), source_line)),
                catalog.metadata.get("X-Source-Language"),
                catalog.metadata.get("Language"),
                count=count,
                is_fuzzy=entry.fuzzy,
                is_translatable=not _CREDITS_ID.fullmatch(entry.msgid),
            )


def _locate_keywords(content: str, name: str) -> dict[str, list[int]]:
    """Return the line numbers of each keyword, and reject the unclosed strings that polib cuts."""
    keyword_lines: dict[str, list[int]] = {"msgid": []}
    for line_number, line in enumerate(map(str.strip, content.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        if not (match := _STRING_LINE.fullmatch(line)):
            raise InputError(
                f"{name}, line {line_number}: not valid PO: expected one string in double quotes"
            )
        keyword_lines.setdefault(match[1], []).append(line_number)
    return keyword_lines


def _find_next_line(line_numbers: list[int], start_line: int) -> int:
    index = bisect_left(line_numbers, start_line)
    return line_numbers[index] if index < len(line_numbers) else start_line


def _evaluate_plural_forms(metadata: dict[str, str], name: str) -> dict[int, int | None]:
    """Return the count that each form stands for: 1 for the singular, its only count, or None."""
    match = _PLURAL_EXPRESSION.search(metadata.get("Plural-Forms", ""))
    # A catalog that was copied from its template still has the placeholder EXPRESSION.
    expression = match[1].strip().replace("EXPRESSION", "n != 1") if match else "n != 1"
    try:
        select_form = gettext.c2py(expression)
        samples = map_reduce(_SAMPLE_COUNTS, select_form)
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"{name}: the Plural-Forms header is not valid: {error}") from None
    counts = {index: values[0] if len(values) == 1 else None for index, values in samples.items()}
    if len(counts) > 1:
        counts[select_form(1)] = 1
    return counts
