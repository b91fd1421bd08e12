"""The HTML reader, also for the HTML that other formats embed."""

import re
from collections.abc import Callable
from html import unescape
from html.parser import HTMLParser

from xentail.formats.documents.builder import find_line_starts
from xentail.formats.documents.elements import VOID_TAGS, ElementHandler
from xentail.formats.documents.model import Content

# The parser would expand character references and lose their offsets, so it never sees "&".
_MASKED_AMPERSAND = "\udc26"
_REFERENCE_OR_LINE = re.compile(r"&#?\w{1,32};?|[^&\n]+|[&\n]")


def read_html(source: str, name: str) -> Content:
    """Return the text that a browser displays for `source`."""
    handler = ElementHandler(source, name)
    if unparsed := parse_html(handler, source, lambda offset: offset):
        offset = len(source) - len(unparsed)
        raise handler.builder.create_error(offset, "a tag or comment is never closed")
    return handler.build_content()


def parse_html(handler: ElementHandler, html: str, locate: Callable[[int], int]) -> str:
    """Report the elements of `html` to `handler`.

    Args:
        handler: The receiver of the elements.
        html: A document or a fragment.
        locate: Maps an offset in `html` to the offset in the handler's source.

    Returns:
        The end of `html` from an unclosed tag or comment, or an empty string.
    """
    parser = _Parser(handler, html, locate)
    # Browsers read "<![" as a comment, and the parser would read it as SGML.
    parser.feed(html.replace("&", _MASKED_AMPERSAND).replace("<![", "<! "))
    return html[len(html) - len(parser.rawdata) :] if parser.rawdata.strip() else ""


def _unescape_attribute(value: str) -> str:
    text = value.replace(_MASKED_AMPERSAND, "&")
    return re.sub(r"&#?\w{1,32};", lambda match: unescape(match[0]), text)


class _Parser(HTMLParser):
    def __init__(self, handler: ElementHandler, html: str, locate: Callable[[int], int]) -> None:
        super().__init__()
        self._handler, self._locate = handler, locate
        self._line_starts = find_line_starts(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {key: _unescape_attribute(value or "") for key, value in attrs}
        self._handler.start_element(tag, self._locate(self._get_offset()), attributes)

    def handle_endtag(self, tag: str) -> None:
        if tag not in VOID_TAGS:
            self._handler.end_element(tag)

    def handle_data(self, data: str) -> None:
        offset = self._get_offset()
        for match in _REFERENCE_OR_LINE.finditer(data.replace(_MASKED_AMPERSAND, "&")):
            start, text = self._locate(offset + match.start()), unescape(match[0])
            self._handler.add_text(text, start, None if text == match[0] else start + len(match[0]))

    def _get_offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column
