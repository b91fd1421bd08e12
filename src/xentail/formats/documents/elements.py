"""The meaning of HTML elements. Every markup reader reports its syntax as these elements."""

import re
from collections import Counter
from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from typing import Any

from xentail.formats.documents.builder import ContentBuilder, TextBuffer
from xentail.formats.documents.model import BlockKind, Content, InlineSpan, SkipReason
from xentail.formats.documents.tables import Cell, Row, add_table

VOID_TAGS = {"br", "hr", "img", "input", "link", "meta", "source", "wbr", "col", "area", "embed"}

_HEADING_LEVELS = {"title": 1, **{f"h{level}": level for level in range(1, 7)}}
_LIST_TAGS = {"ul", "ol"}
_BLOCK_TAGS = {
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd"),
    *("details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer"),
    *("form", "header", "hr", "legend", "li", "main", "nav", "p", "pre", "section", "summary"),
    *("table", "td", "th", "tr", *_LIST_TAGS, *_HEADING_LEVELS),
}
_OPTIONAL_END_TAGS = {"p", "li", "dt", "dd", "tr", "td", "th", "rt", "rp"}
# The start tags, besides its own, that imply the end of an element.
_FOLLOWING_TAGS: dict[str, Set[str]] = {
    "p": _BLOCK_TAGS,
    **dict.fromkeys(("dt", "dd"), frozenset(("dt", "dd"))),
    **dict.fromkeys(("td", "th"), frozenset(("td", "th", "tr"))),
    **dict.fromkeys(("rt", "rp"), frozenset(("rt", "rp"))),
}
_CODE_TAGS = {"code", "kbd", "samp", "tt"}
_METAVARIABLE_KEY = "#metavariable"  # A key of the open spans that no tag can equal.
# None marks content that is never displayed, and so is not reported.
_SKIP_REASONS: dict[str, SkipReason | None] = {
    **dict.fromkeys(("script", "style", "annotation", "annotation-xml"), None),
    **dict.fromkeys(("pre", "textarea"), "code_block"),
    **dict.fromkeys(("del", "s", "strike"), "deleted"),
    **dict.fromkeys(("nav", "select"), "navigation"),
    **dict.fromkeys(("template", "rt", "rp"), "hidden"),
    "svg": "image",
}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NAVIGATION_CLASS = re.compile(r"\b(?:headerlink|navheader|navfooter)\b")  # Sphinx and DocBook
# DocBook lays out an admonition's icon, title and text as a table.
_ADMONITION_CLASSES = {"note", "tip", "important", "caution", "warning"}
_PLACEHOLDER = re.compile(
    r"\{\{[^{}\n]{1,200}\}\}|\$?\{\w{1,60}\}|%(?:\(\w{1,60}\)|\d\$)?[sd](?!\w)"
)
_FOOTNOTE_MARK = re.compile(r"\[.{1,30}\]|[*†‡]+")
_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*\)?")
# A number after these is an exponent: a short number, a variable, a unit or a parenthesis.
EXPONENT_BASE = re.compile(r"(?:(?<!\d)\d\d?|(?<![^\W\d])(?:[^\W\d]|[kcdmµ]m|ft|in|mi|mc)|\))$")


@dataclass
class _SkippedElement:
    tag: str
    reason: SkipReason | None
    source_offset: int
    text_offset: int | None = None
    parts: list[str] = field(default_factory=list)
    open_tags: Counter[str] = field(default_factory=Counter)


class ElementHandler:
    """Turns a sequence of start tags, text and end tags into blocks.

    Args:
        source: The text that source offsets index.
        name: The document's name in error messages.
    """

    def __init__(self, source: str, name: str) -> None:
        self.builder = ContentBuilder(source, name)
        self._buffer = TextBuffer()
        self._open_spans: dict[str, InlineSpan] = {}
        self._script_base: TextBuffer | None = None  # the text before an open <sup> or <sub>
        self._skipped: _SkippedElement | None = None
        self._headings: dict[int, str] = {}
        self._heading_level: int | None = None
        self._lead_ins: list[str | None] = []
        self._previous_text: str | None = None
        self._rows: list[Row] | None = None
        self._is_in_cell = False
        self._is_admonition_start = False
        self._is_after_code = False
        self._nested_code_count = 0
        self._metavariable_tag: str | None = None

    def start_element(
        self, tag: str, offset: int, attributes: Mapping[str, Any] | None = None
    ) -> None:
        """Handle a start tag at the source `offset`."""
        attributes = attributes or {}
        classes = (attributes.get("class") or "").split()
        # Emphasis in inline code marks a metavariable, as in a manual page.
        is_emphasized_code = tag in ("em", "i") and not _CODE_TAGS.isdisjoint(self._open_spans)
        if tag == "var" or "replaceable" in classes or is_emphasized_code:
            self._start_metavariable(tag)
        if self._consume_skipped_tag(tag, is_start=True):
            return
        if tag in _BLOCK_TAGS:
            self._start_block(tag, offset, attributes)
        self._is_admonition_start = tag == "div" and not _ADMONITION_CLASSES.isdisjoint(classes)
        if tag == "br":
            self.add_line_break()
        elif tag == "img":
            self._add_image(attributes.get("alt") or "", offset)
        elif tag in VOID_TAGS:
            return
        elif tag in _SKIP_REASONS:
            self._skipped = _SkippedElement(tag, _SKIP_REASONS[tag], offset)
        elif reason := _get_skip_reason(attributes):
            self._skipped = _SkippedElement(tag, reason, offset)
        elif tag in ("sup", "sub") and not self._script_base:
            self._script_base, self._buffer = self._buffer, TextBuffer()
        elif tag in _CODE_TAGS and tag in self._open_spans:
            self._nested_code_count += 1
        elif tag in _CODE_TAGS:
            if self._is_after_code:
                self._buffer.add_separator()
            self._open_spans[tag] = InlineSpan("code", self._buffer.get_next_offset(), 0)
        elif tag == "mn" and self._buffer.tail[-1:].isdigit():  # two numbers of a MathML fraction
            self._buffer.add_separator()
        elif tag == "a" and (target := attributes.get("href")):
            self._open_spans[tag] = InlineSpan("link", self._buffer.get_next_offset(), 0, target)

    def end_element(self, tag: str) -> None:
        """Handle an end tag."""
        if tag == self._metavariable_tag:
            self._end_metavariable()
        if self._consume_skipped_tag(tag, is_start=False):
            return
        if tag in _CODE_TAGS and self._nested_code_count:
            self._nested_code_count -= 1
        elif span := self._open_spans.pop(tag, None):
            self._add_span(replace(span, end=self._buffer.length))
            self._is_after_code = span.kind == "code"
        elif tag in ("sup", "sub"):
            self._end_script(is_superscript=tag == "sup")
        elif tag in _BLOCK_TAGS:
            self._end_block(ends_cell=tag in ("td", "th", "tr", "table"))
            if tag == "table":
                self._end_table()
            elif tag in _LIST_TAGS and self._lead_ins:
                self._previous_text = self._lead_ins.pop()

    def add_text(self, text: str, start: int, end: int | None = None) -> None:
        """Handle text at the source range `start:end`. Without `end` it is verbatim."""
        if self._skipped:
            if self._skipped.text_offset is None and text.strip():
                self._skipped.text_offset = start + len(text) - len(text.lstrip())
            self._skipped.parts.append(text)
        elif text:
            self._buffer.add_text(text, start, end)
            self._is_after_code = False

    def add_element(self, tag: str, text: str, offset: int, **attributes: str) -> None:
        """Handle an element that contains only `text`."""
        self.start_element(tag, offset, attributes)
        self.add_text(text, offset)
        self.end_element(tag)

    def add_line_break(self) -> None:
        """Handle a line break, at which the sentence splitter may end a sentence."""
        if self._skipped:
            self._skipped.parts.append("\n")
        else:
            self._buffer.add_separator(" " if self._is_in_cell else "\n")

    def build_content(self) -> Content:
        """Return the document's content.

        Raises:
            InputError: If a skipped element is unclosed, as it would hide the rest of the file.
        """
        if (element := self._skipped) and element.tag not in _OPTIONAL_END_TAGS:
            message = f"<{element.tag}> is never closed"
            raise self.builder.create_error(element.source_offset, message)
        self._end_skipped_element()
        self._end_block(ends_cell=True)
        self._end_table()
        return self.builder.build_content()

    def _consume_skipped_tag(self, tag: str, is_start: bool) -> bool:
        """Return whether the tag belongs to a skipped element, and end that element if due."""
        if not (element := self._skipped):
            return False
        if is_start:
            is_sibling = tag == element.tag or tag in _FOLLOWING_TAGS.get(element.tag, ())
            is_nested = any(element.open_tags[name] for name in ("table", "dl", *_LIST_TAGS))
            if element.tag in _OPTIONAL_END_TAGS and is_sibling and not is_nested:
                self._end_skipped_element()
                return False
            element.open_tags[tag] += 1
            element.parts.append("\n" if tag in _BLOCK_TAGS or tag == "br" else "")
        elif element.open_tags[tag]:
            element.open_tags[tag] -= 1
        elif tag == element.tag or (
            element.tag in _OPTIONAL_END_TAGS and (tag in _BLOCK_TAGS or tag == "ruby")
        ):
            self._end_skipped_element()
            return False
        return True

    def _end_skipped_element(self) -> None:
        element, self._skipped = self._skipped, None
        if element and element.reason and element.text_offset is not None:
            text = "".join(element.parts).strip("\n")
            if element.reason != "code_block":
                text = " ".join(text.split())
            self.builder.add_skipped(element.reason, text, element.text_offset)

    def _start_metavariable(self, tag: str) -> None:
        """Start a name that the reader replaces. A code block has no spans, so it gets `⟨name⟩`."""
        self._metavariable_tag = tag
        if not self._skipped:
            offset = self._buffer.get_next_offset()
            self._open_spans[_METAVARIABLE_KEY] = InlineSpan("placeholder", offset, 0)
        elif self._skipped.reason == "code_block":
            self._skipped.parts.append("⟨")

    def _end_metavariable(self) -> None:
        self._metavariable_tag = None
        if span := self._open_spans.pop(_METAVARIABLE_KEY, None):
            self._add_span(replace(span, end=self._buffer.length))
        elif self._skipped and self._skipped.reason == "code_block":
            self._skipped.parts.append("⟩")

    def _add_image(self, alternative_text: str, offset: int) -> None:
        if self._is_in_cell and not self._buffer.length:  # an icon is the cell's value
            self._buffer.add_text(alternative_text + " ", offset, offset)
        else:
            self.builder.add_skipped("image", alternative_text, offset)

    def _add_span(self, span: InlineSpan) -> None:
        if span.start < span.end:
            self._buffer.spans.append(span)

    def _end_script(self, is_superscript: bool) -> None:
        """Join a superscript or a subscript to its base, so that no two numbers merge."""
        if not (base := self._script_base):
            return
        script, self._buffer, self._script_base = self._buffer, base, None
        if not (text := script.get_text()):
            return
        context = base.get_context()
        is_link = any(span.kind == "link" for span in script.spans)
        is_attached_number = _NUMBERS.fullmatch(text) and context[-1:].strip()
        if is_superscript and (
            is_link
            or _FOOTNOTE_MARK.fullmatch(text)
            or (is_attached_number and not EXPONENT_BASE.search(context))
        ):
            self.builder.add_skipped("footnote_mark", text, script.segments[0].source_start)
            return
        if is_superscript and text in ("2", "3") and context[-1:].isalpha():
            _, _, start, end = script.segments[0]
            base.add_text("²" if text == "2" else "³", start, end)
            return
        is_suffix = text.isalpha() and (len(text) > 1 or text in "eoaºª")  # "1st", "2e"
        if context[-1:].isdigit() and not is_suffix:
            base.add_text("^" if is_superscript else "_")
        elif is_superscript and context[-1:].strip() and text.lstrip("-−").isdigit():
            base.add_text("^")
        base.add_buffer(script)

    def _start_block(self, tag: str, offset: int, attributes: Mapping[str, Any]) -> None:
        if self._rows is not None and (
            tag == "table" or (self._is_in_cell and tag in _HEADING_LEVELS)
        ):
            self._end_layout_table()
        self._end_block(ends_cell=tag in ("td", "th", "tr"))
        if tag in _HEADING_LEVELS:
            self._heading_level = _HEADING_LEVELS[tag]
        elif tag in _LIST_TAGS:
            self._lead_ins.append(self._previous_text)
        elif tag == "table":
            is_layout = self._is_admonition_start and "summary" in attributes
            self._rows = None if is_layout else []
        elif self._rows is not None and tag in ("td", "th", "tr"):
            if tag == "tr" or not self._rows:
                self._rows.append([])
            if tag != "tr":
                spans = [_parse_span_count(attributes.get(key)) for key in ("colspan", "rowspan")]
                cell = Cell(offset, tag == "th", spans[0], spans[1], self._buffer)
                self._rows[-1].append(cell)
                self._is_in_cell = True

    def _end_block(self, ends_cell: bool = False) -> None:
        self._end_script(is_superscript=False)
        if self._is_in_cell and not ends_cell:
            self._buffer.add_separator()
            return
        for tag, span in self._open_spans.items():
            self._add_span(replace(span, end=self._buffer.length))
            self._open_spans[tag] = replace(span, start=0)
        text = self._buffer.get_text()
        for match in _PLACEHOLDER.finditer(text):
            self._add_span(InlineSpan("placeholder", *match.span()))
        if text and not self._is_in_cell:
            self._add_block(text)
        self._buffer, self._is_in_cell, self._heading_level = TextBuffer(), False, None

    def _add_block(self, text: str) -> None:
        kind: BlockKind = "list_item" if self._lead_ins else "paragraph"
        if level := self._heading_level:
            kind = "heading"
            self._headings = {key: title for key, title in self._headings.items() if key < level}
        self.builder.add_block(
            kind,
            self._buffer,
            heading_path=tuple(self._headings.values()),
            lead_in=self._lead_ins[-1] if kind == "list_item" else None,
        )
        if level:
            self._headings[level] = text
        self._previous_text = None if level else text

    def _end_table(self) -> None:
        if self._rows:
            add_table(self.builder, self._rows, tuple(self._headings.values()))
            self._previous_text = None
        self._rows = None

    def _end_layout_table(self) -> None:
        """Read the open table's cells as paragraphs, as it contains a heading or another table."""
        self._end_block(ends_cell=True)
        for row in self._rows or ():
            for cell in row:
                heading_path = tuple(self._headings.values())
                self.builder.add_block("paragraph", cell.buffer, heading_path=heading_path)
        self._rows = None


def _get_skip_reason(attributes: Mapping[str, Any]) -> SkipReason | None:
    style, role = attributes.get("style") or "", attributes.get("role")
    if role == "doc-noteref":
        return "footnote_mark"
    if role == "navigation" or _NAVIGATION_CLASS.search(attributes.get("class") or ""):
        return "navigation"
    if "line-through" in style:
        return "deleted"
    # An inactive tab is hidden only until the user selects it.
    is_hidden = "hidden" in attributes or _HIDDEN_STYLE.search(style)
    return "hidden" if is_hidden and role != "tabpanel" else None


def _parse_span_count(value: object) -> int:
    """Return a `colspan` or `rowspan`, which HTML limits to 1,000 columns."""
    text = str(value).strip()
    return min(max(int(text), 1), 1000) if text.isdecimal() and len(text) < 9 else 1
