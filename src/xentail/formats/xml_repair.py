"""Repair of XML that has bare `&` and `<` characters, HTML entities or a broken declaration.

A recovering parser drops such characters, so they are escaped before a strict parser reads them.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import TextIO

from xentail.formats.records import MAX_NESTING, MAX_RECORD_CHARACTERS, create_record_length_error

_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")
_NAME = r"[^\W\d][\w.:-]*+"
_ATTRIBUTE_START = rf"\s++{_NAME}\s*+=\s*+"
_OPEN_TAG = rf"""<(?P<start>{_NAME})(?:{_ATTRIBUTE_START}(?:"[^"]*+"|'[^']*+'))*+"""
_REFERENCE = r"&(?P<entity>#\d+;|#x[0-9a-fA-F]+;|\w+;)?"
_SPECIAL_CHARACTER = re.compile(rf"{_REFERENCE}|<")
_TOKEN = re.compile(
    rf"(?P<section><!\[CDATA\[|<!--)|{_OPEN_TAG}\s*+/?>|</(?P<end>{_NAME})\s*+>"
    rf"|(?P<declaration><!(?:DOCTYPE|ELEMENT|ATTLIST|ENTITY|NOTATION)\s|<\?{_NAME}[^<>]*\?>)"
    rf"|{_SPECIAL_CHARACTER.pattern}"
)
# A start tag whose last attribute value is still open at the end of the chunk.
_INCOMPLETE_TAG = re.compile(rf"""{_OPEN_TAG}{_ATTRIBUTE_START}(?:"[^"<]*+|'[^'<]*+)""")
_SECTION_TERMINATORS = {"<![CDATA[": "]]>", "<!--": "-->"}


def repair_xml(stream: TextIO, name: str) -> Iterator[str]:
    """Yield the XML file `name` in chunks, with all characters that are not markup escaped."""
    output = _OutputBuffer(name)
    terminator = ""
    for chunk_index, chunk in enumerate(_read_chunks(stream, name)):
        if chunk_index == 0:
            chunk = _DECLARATION.sub("", chunk, count=1)
        offset = 0
        while True:
            if terminator:
                if (end := chunk.find(terminator, offset)) < 0:
                    break
                output.add_text(chunk[offset:end])
                offset, terminator = end, ""
            if not (token := _TOKEN.search(chunk, offset)):
                break
            output.add_text(chunk[offset : token.start()])
            output.add_token(token)
            terminator = _SECTION_TERMINATORS.get(token["section"], "")
            offset = token.end()
        output.add_text(chunk[offset:])
        if not output.has_open_inline_tag():
            yield output.flush()
    yield output.flush()


def _read_chunks(stream: TextIO, name: str) -> Iterator[str]:
    """Yield chunks that end with `>`, so that none splits a tag, an entity or a section marker."""
    lines: list[str] = []
    size, has_deferred_tag = 0, False
    while line := stream.readline(65_536):
        head, bracket, tail = line.rpartition(">")
        if bracket:
            chunk = "".join((*lines, head, bracket))
            tag = _INCOMPLETE_TAG.fullmatch(chunk, max(chunk.rfind("<"), 0))
            # A tag is deferred only once, so that an unclosed quote cannot make this quadratic.
            split = tag.start() if tag and not has_deferred_tag else len(chunk)
            yield chunk[:split]
            lines, size, has_deferred_tag = [chunk[split:]], 0, split < len(chunk)
        lines.append(tail)
        if (size := size + len(tail)) > MAX_RECORD_CHARACTERS:
            raise create_record_length_error(name)
    yield "".join(lines)


def _escape_character(match: re.Match[str]) -> str:
    entity = match["entity"] or ""
    return match[0] if entity.startswith("#") else html.escape(html5.get(entity, match[0]))


class _OutputBuffer:
    """Repaired XML, buffered while a start tag inside a pair's field may turn out to be text.

    `List<String>` has the form of a start tag. It is text if its field ends before it is closed.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._parts: list[str] = []
        self._size = 0
        self._open_tags: list[tuple[str, int]] = []  # each tag's name, and its index in `_parts`
        self._field_depth: int | None = None

    def add_text(self, text: str) -> None:
        self._parts.append(text)
        self._size += len(text)
        if self._size > MAX_RECORD_CHARACTERS and self.has_open_inline_tag():
            raise create_record_length_error(self._name)

    def add_token(self, token: re.Match[str]) -> None:
        text = token[0]
        if tag := token["start"]:
            if not text.endswith("/>"):
                self._open_element(tag)
            text = "<" + _SPECIAL_CHARACTER.sub(_escape_character, text[1:])
        elif tag := token["end"]:
            self._close_element(tag)
        elif not token["section"] and not token["declaration"]:
            text = _escape_character(token)
        self.add_text(text)

    def has_open_inline_tag(self) -> bool:
        depth = len(self._open_tags)
        return self._field_depth is not None and self._field_depth < depth <= MAX_NESTING

    def flush(self) -> str:
        text = "".join(self._parts)
        self._parts, self._size = [], 0
        return text

    def _open_element(self, tag: str) -> None:
        self._open_tags.append((tag, len(self._parts)))
        if self._field_depth is None and tag.rpartition(":")[2].lower() == "pair":
            self._field_depth = len(self._open_tags) + 1
        if len(self._open_tags) > MAX_NESTING:
            self._field_depth = MAX_NESTING + 1  # stop buffering: the parser reports the depth

    def _close_element(self, tag: str) -> None:
        if self._field_depth and self.has_open_inline_tag():
            candidates = [name for name, _ in self._open_tags[self._field_depth - 1 :]]
            while tag in candidates and self._open_tags[-1][0] != tag:
                _, index = self._open_tags.pop()
                self._parts[index] = "&lt;" + self._parts[index][1:]
        if self._open_tags:
            self._open_tags.pop()
        if self._field_depth == len(self._open_tags) + 2:
            self._field_depth = None
