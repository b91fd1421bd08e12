"""Matching the rows of a grade sheet to the translations of a corpus."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from xentail.corpus.grades import AnnotationItem, AnnotationSheet, SheetEntry, normalize_text
from xentail.corpus.sides import SIDES
from xentail.errors import InputError


def match_entries(
    sheet: AnnotationSheet, items: Iterable[AnnotationItem]
) -> tuple[dict[str, SheetEntry], list[SheetEntry]]:
    """Match the entries of `sheet` to `items` by key or, if they have none, by id and side.

    Returns:
        The matched entries by item key, and the unmatched entries.

    Raises:
        InputError: If an id is ambiguous, or two entries for one item conflict.
    """
    items_by_key = {item.key: item for item in items}
    items_by_id = defaultdict(list)
    for item in items_by_key.values():
        items_by_id[item.normalized_id].append(item)
    entries_by_key: dict[str, SheetEntry] = {}
    unmatched_entries = []
    for entry in sheet.entries:
        sheet_item = entry.item
        if sheet_item.key:
            matches = [items_by_key[sheet_item.key]] if sheet_item.key in items_by_key else []
        else:
            matches = [
                item
                for item in items_by_id[sheet_item.normalized_id]
                if {sheet_item.side, item.side} != set(SIDES)
            ]
            matches = [item for item in matches if item.id == sheet_item.id] or matches
        if len(matches) > 1:
            raise InputError(
                f"{entry.location}: {len(matches)} translations have the id {sheet_item.id!r}. "
                "Add a side column, or use a sheet that `xentail corpus grade` wrote"
            )
        if not matches:
            unmatched_entries.append(entry)
        elif (previous := entries_by_key.setdefault(matches[0].key, entry)) is not entry:
            if previous.annotation and entry.annotation and previous.annotation != entry.annotation:
                raise InputError(
                    f"{entry.location}: the annotation conflicts with that at {previous.location}"
                )
            entries_by_key[matches[0].key] = entry if entry.annotation else previous
    return entries_by_key, unmatched_entries


def match_entries_to_corpus(
    sheet: AnnotationSheet, items: Sequence[AnnotationItem]
) -> tuple[dict[str, SheetEntry], list[SheetEntry]]:
    """Call `match_entries`, and check that the sheet has the same translations as `items`.

    Raises:
        InputError: If the sheet belongs to another corpus, or a translation in it was edited.
    """
    entries_by_key, unmatched_entries = match_entries(sheet, items)
    corpus_sides = {(item.id, item.side) for item in items}
    for entry in unmatched_entries:
        if not entries_by_key or (entry.item.id, entry.item.side) in corpus_sides:
            raise InputError(
                f"{entry.location}: the corpus does not contain this translation of pair "
                f"{entry.item.id!r}. The sheet was created from another file"
            )
    for item in items:
        matched_entry = entries_by_key.get(item.key)
        if matched_entry and not _is_unedited(item.translation, matched_entry.item.translation):
            raise InputError(
                f"{matched_entry.location}: the translation differs from the corpus. If it was "
                "edited, move it to the correction column, and leave this cell empty"
            )
    return entries_by_key, unmatched_entries


def _is_unedited(translation: str, cell: str) -> bool:
    """Compare, allowing a spreadsheet's conversion to a number, a date or a legacy encoding."""
    if not any(map(str.isalpha, cell)):
        return True
    expected, actual = (normalize_text(text).lstrip("'") for text in (translation, cell))
    return len(expected) == len(actual) and all(
        character == cell_character or (cell_character == "?" and not character.isascii())
        for character, cell_character in zip(expected, actual, strict=True)
    )
