"""Incremental editing of a grade sheet file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import is_zipfile

from xentail.corpus.agreeing import Dispute
from xentail.corpus.annotation_sheets import read_sheet, write_sheet
from xentail.corpus.grades import AnnotationItem, AnnotationSheet, SheetEntry
from xentail.corpus.sheet_matching import match_entries_to_corpus
from xentail.errors import InputError

SHEET_EXTENSIONS = (".xlsx", ".csv", ".tsv", ".jsonl", ".json")


class SheetFile:
    """A grade sheet that is open for editing. Modify `sheet.entries`, then call `save_sheet`.

    Args:
        path: The sheet's file. If it exists, its annotations are loaded.
        items: The items that the sheet must list. If None, it lists its existing entries.
        encoding: The text encoding of an existing file, detected by default.

    Raises:
        InputError: If the file is not a sheet for `items`, or there is nothing to grade.
    """

    def __init__(
        self, path: Path, items: Sequence[AnnotationItem] | None = None, encoding: str | None = None
    ) -> None:
        if path.suffix.lower() not in SHEET_EXTENSIONS:
            raise InputError(f"the sheet {path} must end in one of {', '.join(SHEET_EXTENSIONS)}")
        self.path = path
        self._file_state = self._read_file_state()
        has_content = bool(self._file_state and path.stat().st_size)
        self.sheet = (
            read_sheet(path, encoding=encoding) if has_content else AnnotationSheet(path.stem, [])
        )
        if has_content and is_zipfile(path):
            _validate_single_worksheet(path)
        if items is not None:
            self.sheet.entries[:] = _merge_entries(items, self.sheet)
        if not self.sheet.entries:
            raise InputError(f"{path} has nothing to grade; also pass the translated corpus")

    def add_proposals(self, proposals: Iterable[SheetEntry]) -> None:
        """Copy the model grades and reasons of `proposals`, preserving human annotations."""
        proposals_by_key = {proposal.item.key: proposal for proposal in proposals}
        for index, entry in enumerate(self.sheet.entries):
            if proposal := proposals_by_key.get(entry.item.key):
                self.sheet.entries[index] = replace(
                    entry, model_grade=proposal.model_grade, model_reason=proposal.model_reason
                )

    def save_sheet(self) -> None:
        """Replace the file atomically, so that a crash loses no saved annotation.

        Raises:
            InputError: If another program changed the file since it was last read or saved.
        """
        if self._read_file_state() not in (None, self._file_state):
            raise InputError(
                f"another program changed {self.path}, so the last annotation was not saved. "
                "Run this command again"
            )
        write_sheet(self.sheet, self.path)
        self._file_state = self._read_file_state()

    def _read_file_state(self) -> tuple[int, int, int] | None:
        if not self.path.exists():
            return None
        file_stat = self.path.stat()
        return file_stat.st_ino, file_stat.st_mtime_ns, file_stat.st_size


def write_dispute_sheet(
    disputes: Sequence[Dispute], path: Path, encoding: str | None = None
) -> None:
    """Write a sheet for adjudication, with the conflicting grades in the column `disputed`.

    Args:
        disputes: At least one dispute from `agreement`.
        path: The sheet's file. If it exists, its annotations are preserved.
        encoding: The text encoding of an existing file, detected by default.
    """
    sheet_file = SheetFile(path, [dispute.item for dispute in disputes], encoding)
    entries = sheet_file.sheet.entries
    for index, dispute in enumerate(disputes):
        extra = entries[index].extra | {"disputed": str(dispute)}
        entries[index] = replace(entries[index], extra=extra)
    sheet_file.save_sheet()


def _merge_entries(items: Sequence[AnnotationItem], sheet: AnnotationSheet) -> list[SheetEntry]:
    entries_by_key, unmatched_entries = match_entries_to_corpus(sheet, items)
    entries = [
        replace(entries_by_key.get(item.key) or SheetEntry(item), item=item) for item in items
    ]
    return entries + unmatched_entries


def _validate_single_worksheet(path: Path) -> None:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        worksheet_names = CalamineWorkbook.from_filelike(file).sheet_names
    if len(worksheet_names) > 1:
        raise InputError(
            f"{path} has {len(worksheet_names)} worksheets, and saving would delete the others. "
            "Save the worksheet with the grades as a separate file"
        )
