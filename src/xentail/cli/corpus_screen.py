"""The terminal screen of `xentail corpus grade`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from prompt_toolkit.application import Application
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.widgets import TextArea
from rich.console import Console
from rich.text import Text

from xentail.cli.terminal import sanitize_line
from xentail.corpus.grades import (
    GRADE_DEFINITIONS,
    GRADES,
    MODEL_LABELLED,
    AnnotationSheet,
    SheetEntry,
)
from xentail.errors import XentailError

GRADE_COLORS = dict(zip(GRADES, ("ansigreen", "ansiyellow", "ansired"), strict=True))
BROWSING_HELP = "g/r/b grade  c comment  e correct  u clear  ←/→ move  n next  q quit"
EDITING_HELP = "Enter saves  Esc cancels"
INDENT = 13


class GradingScreen:
    """Shows one translation at a time, and calls `on_change` after every edit."""

    def __init__(self, sheet: AnnotationSheet, on_change: Callable[[], None]) -> None:
        self.entries, self.grader, self._on_change = sheet.entries, sheet.grader, on_change
        self.index = self._find_next_ungraded(-1) or 0
        self.scroll_offset = 0
        self.edited_field = ""  # the entry's field that is in the editor, if any
        self.console = Console()
        self.editor = TextArea(multiline=False, prompt=lambda: f"{self.edited_field}: ", height=3)
        self.body = Window(
            FormattedTextControl(self._render_body, focusable=True, show_cursor=False)
        )
        is_editing = Condition(lambda: bool(self.edited_field))
        containers = [
            Window(FormattedTextControl(self._render_header), height=1, style="reverse"),
            self.body,
            ConditionalContainer(self.editor, is_editing),
            Window(FormattedTextControl(self._render_footer), height=1, style="reverse"),
        ]
        self.application: Application[None] = Application(
            Layout(HSplit(containers), self.body),
            key_bindings=self._create_key_bindings(is_editing),
            full_screen=True,
        )

    def run(self) -> None:
        """Run the full-screen application until the user quits."""
        self.application.run()

    @property
    def entry(self) -> SheetEntry:
        """The sheet entry on screen."""
        return self.entries[self.index]

    def _create_key_bindings(self, is_editing: Condition) -> KeyBindings:
        browsing_actions: dict[str, Callable[[], None]] = {
            "enter": lambda: self._set_grade(self.entry.grade or self.entry.model_grade),
            "u": lambda: self._update_entry(grade=None),
            "c": lambda: self._start_editing("comment", self.entry.comment),
            "e": lambda: self._start_editing(
                "correction", self.entry.correction or self.entry.item.translation
            ),
            "left": lambda: self._select_entry(self.index - 1),
            "right": lambda: self._select_entry(self.index + 1),
            "n": lambda: self._select_entry(self._find_next_ungraded(self.index)),
            "up": lambda: self._scroll_body(-1),
            "down": lambda: self._scroll_body(1),
            "q": lambda: self.application.exit(),
            Keys.BracketedPaste: lambda: None,  # pasted letters are not key presses
        }
        for number, grade in enumerate(GRADES, 1):
            for key in grade[0], grade[0].upper(), str(number):
                browsing_actions[key] = lambda grade=grade: self._set_grade(grade)  # type: ignore[misc]
        editing_actions = {"enter": self._save_edit, "escape": self._stop_editing}
        keys = KeyBindings()
        for actions, condition in (browsing_actions, ~is_editing), (editing_actions, is_editing):
            for key, action in actions.items():
                keys.add(key, filter=condition, eager=True)(self._create_handler(action))
        keys.add("c-c")(self._create_handler(lambda: self.application.exit()))
        return keys

    def _create_handler(self, action: Callable[[], None]) -> Callable[[KeyPressEvent], None]:
        def handle_key(event: KeyPressEvent) -> None:
            try:
                action()
            except (XentailError, OSError) as error:  # exit, as further grades would be lost
                event.app.exit(exception=error)

        return handle_key

    def _update_entry(self, **changes: Any) -> None:
        self.entries[self.index] = replace(self.entry, **changes)
        self._on_change()

    def _set_grade(self, grade: str | None) -> None:
        if grade:
            self._update_entry(grade=grade)
            self._select_entry(self._find_next_ungraded(self.index))

    def _start_editing(self, field: str, text: str) -> None:
        self.edited_field = field
        self.editor.document = Document(sanitize_line(text))
        self.application.layout.focus(self.editor)

    def _save_edit(self) -> None:
        text = self.editor.text.strip()
        is_unchanged = self.edited_field == "correction" and text == sanitize_line(
            self.entry.item.translation
        )
        self._update_entry(**{self.edited_field: "" if is_unchanged else text})
        self._stop_editing()

    def _stop_editing(self) -> None:
        self.edited_field = ""
        self.application.layout.focus(self.body)

    def _select_entry(self, index: int | None) -> None:
        if index is not None and 0 <= index < len(self.entries):
            self.index, self.scroll_offset = index, 0

    def _scroll_body(self, line_count: int) -> None:
        self.scroll_offset = max(
            0, min(self.scroll_offset + line_count, self._count_hidden_lines())
        )

    def _find_next_ungraded(self, after: int) -> int | None:
        order = (*range(after + 1, len(self.entries)), *range(after + 1))
        return next((index for index in order if not self.entries[index].grade), None)

    def _render_header(self) -> str:
        graded_count, total = sum(bool(entry.grade) for entry in self.entries), len(self.entries)
        progress = "all graded, q quits" if graded_count == total else f"{graded_count} graded"
        item = self.entry.item
        return " " + sanitize_line(
            f"{self.index + 1} of {total} | {progress} | "
            f"{item.side} of pair {item.id} | {self.grader}"
        )

    def _render_footer(self) -> str:
        if self.edited_field:
            return f" {EDITING_HELP}"
        return f" ↑/↓ more  {BROWSING_HELP}" if self._count_hidden_lines() else f" {BROWSING_HELP}"

    def _count_hidden_lines(self) -> int:
        return max(0, len(self._render_lines()) - (self.application.output.get_size().rows - 2))

    def _render_body(self) -> StyleAndTextTuples:
        return [
            part
            for line in self._render_lines()[self.scroll_offset :]
            for part in (*line, ("", "\n"))
        ]

    def _render_lines(self) -> list[StyleAndTextTuples]:
        entry = self.entry
        lines: list[StyleAndTextTuples] = [[]]
        lines += [*self._render_paragraph("original", entry.item.original), []]
        lines += [*self._render_paragraph("translation", entry.item.translation, "bold"), []]
        lines += self._render_paragraph("correction", entry.correction, "bold")
        lines += self._render_paragraph("comment", entry.comment)
        lines += self._render_paragraph("disputed", str(entry.extra.get("disputed", "")))
        if entry.grade:
            lines += self._render_paragraph(
                "your grade", entry.grade, f"bold {GRADE_COLORS[entry.grade]}"
            )
        elif entry.model_grade:
            reason = entry.model_reason or MODEL_LABELLED
            proposal = f"{entry.model_grade} ({reason}). Enter accepts it."
            lines += self._render_paragraph("proposed", proposal, GRADE_COLORS[entry.model_grade])
        lines.append([])
        for grade, definition in GRADE_DEFINITIONS.items():
            lines += self._render_paragraph(f"{grade[0]} {grade}", definition, "ansibrightblack")
        return lines

    def _render_paragraph(
        self, heading: str, text: str, style: str = ""
    ) -> list[StyleAndTextTuples]:
        if not text:
            return []
        width = max(10, self.application.output.get_size().columns - INDENT - 2)
        wrapped = Text(sanitize_line(text)).wrap(self.console, width)  # by words, and by cell width
        return [
            [("ansicyan", f" {'' if number else heading:<{INDENT}}"), (style, line.plain)]
            for number, line in enumerate(wrapped)
        ]
