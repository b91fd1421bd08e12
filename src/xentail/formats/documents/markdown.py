"""The readers for Markdown, with the extensions of MkDocs, MyST and Hugo, and for MDX."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it.token import Token

from xentail.formats.documents.directives import (
    DIRECTIVE_SKIP_REASONS,
    DIRECTIVES_WITH_PROSE_ARGUMENT,
    OPTION_LINE,
    add_role,
)
from xentail.formats.documents.elements import VOID_TAGS, ElementHandler
from xentail.formats.documents.html import parse_html
from xentail.formats.documents.markdown_syntax import Dialect, create_parser
from xentail.formats.documents.model import Content
from xentail.text.ordinals import starts_with_ordinal_date

# YAML or TOML, which starts with a key or a comment. Prose between two rules is not front matter.
_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(?=\s*+(?:[\w.\"-]+ ?[:=]|[#\[]))(.*?)^(?:\1|\.\.\.)[ \t]*$",
    re.DOTALL | re.MULTILINE,
)
_DIRECTIVE_INFO = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_TAG_NAME = re.compile(r"</?([A-Za-z][\w.-]*)")
_END_TAG_NAME = re.compile(r"</([A-Za-z][\w.-]*)")
_DISPLAYED_ARGUMENT = re.compile(
    r"""\b(text|title|label|name|caption|description|header|summary)=(["'])(.+?)\2""", re.DOTALL
)
_TEMPLATE_ARGUMENT = re.compile(r"""["'=]|\w\s+\w""")
_EXCESS_CELLS = re.compile(r"(?<!\\)\|[|\s]*+(.+)")
_INLINE_TAGS = {"s": "del", "a": "a"}

type Locator = Callable[[int], int]


def read_markdown(source: str, name: str) -> Content:
    """Return the content of a Markdown file."""
    return _MarkdownReader(source, name, "markdown").read_content()


def read_mdx(source: str, name: str) -> Content:
    """Return the content of an MDX file, which has JSX and no indented code."""
    return _MarkdownReader(source, name, "mdx").read_content()


def read_message(source: str, name: str) -> Content:
    """Return the content of an answer or a passage.

    Plain prose must survive, so there is no front matter or indented code, and line breaks stay.
    """
    return _MarkdownReader(source, name, "message").read_content()


class _MarkdownReader:
    def __init__(self, source: str, name: str, dialect: Dialect) -> None:
        self._source, self._dialect = source.replace("\0", "\ufffd"), dialect
        self._handler = ElementHandler(source, name)
        self._builder = self._handler.builder
        self._environment: dict[str, Any] = {}
        self._cursor = 0  # the source offset after the last located text

    def read_content(self) -> Content:
        start = 0
        if self._dialect != "message" and (match := _FRONT_MATTER.match(self._source)):
            self._builder.add_skipped("front_matter", match[2], match.start(2))
            start = match.end()
        self._read_blocks(self._source[start:], self._source.count("\n", 0, start), 0)
        return self._handler.build_content()

    def _read_blocks(self, markdown: str, first_line: int, depth: int) -> None:
        handler, line = self._handler, first_line
        tokens = create_parser(self._dialect).parse(markdown, self._environment)
        for index, token in enumerate(tokens):
            line = first_line + token.map[0] if token.map else line
            offset = self._builder.get_line_start(line)
            # The parser would drop anything deeper.
            self._builder.validate_depth(depth + token.level, offset)
            tag = "div" if token.type.startswith("footnote") else token.tag
            if token.type == "inline":
                self._read_inline(token, self._create_locator(token.content, line))
            elif token.type == "html_block":
                self._read_html(token.content, self._create_locator(token.content, line))
            elif token.type == "fence":
                self._read_fence(token, line, depth + token.level)
            elif token.type == "code_block":
                self._skip_lines("code_block", token.content, line)
            elif token.type == "skipped":
                self._skip_lines(token.info, token.content, line)
            elif token.type == "tr_close":
                handler.end_element(tag)
                self._skip_excess_cells(line)
            elif token.nesting == -1:
                handler.end_element(tag)
            else:
                handler.start_element(tag, offset)
                if token.type == "list_item_open" and _is_number_statement(tokens, index):
                    self._add_list_number(token, "p", line)
                elif token.type == "paragraph_open" and index and _is_date(tokens, index - 1):
                    self._add_list_number(tokens[index - 1], "span", line)

    def _add_list_number(self, item: Token, tag: str, line: int) -> None:
        number = item.info + item.markup
        self._handler.add_element(tag, f"{number} ", self._create_locator(number, line)(0))

    def _skip_excess_cells(self, line: int) -> None:
        """Report the cells of a table row that the parser drops, as the header has fewer."""
        line_end = self._builder.get_line_start(line + 1)
        if match := _EXCESS_CELLS.search(self._source, self._cursor, line_end):
            self._builder.add_skipped("hidden", match[1].rstrip("| \t"), match.start(1))

    def _skip_lines(self, reason: Any, text: str, line: int) -> None:
        self._handler.end_element("p")
        blank_line_count = len(text) - len(text.lstrip("\n"))
        offset = self._builder.get_line_start(line + blank_line_count)
        self._builder.add_skipped(reason, text.lstrip("\n"), offset)

    def _read_fence(self, token: Token, line: int, depth: int) -> None:
        """Read a code block, or a MyST directive, whose body may be Markdown."""
        match = _DIRECTIVE_INFO.match(token.info.strip())
        # R Markdown and Quarto name a code block's language in braces.
        if not match or match[1] in ("r", "python", "julia", "bash"):
            self._skip_lines("code_block", token.content, line + 1)
            return
        directive, argument = match.groups()
        if directive in DIRECTIVES_WITH_PROSE_ARGUMENT:
            self._read_blocks(argument, line, depth + 1)
        elif directive not in ("code", "code-block", "code-cell"):
            self._skip_lines("template", argument, line)
        start = 0
        while option := OPTION_LINE.match(token.content, start):
            start = option.end()
        self._skip_lines("template", token.content[:start], line + 1)
        line += 1 + token.content.count("\n", 0, start)
        if reason := DIRECTIVE_SKIP_REASONS.get(directive):
            self._skip_lines(reason, token.content[start:], line)
        else:
            self._read_blocks(token.content[start:], line, depth + 1)

    def _create_locator(self, content: str, first_line: int) -> Locator:
        """Return a map from offsets in `content`, which lacks its lines' markers, to the source."""
        starts, source_starts, start = [], [], 0
        for line, text in enumerate(content.split("\n"), first_line):
            line_start, line_end = map(self._builder.get_line_start, (line, line + 1))
            cursor = self._cursor if line_start < self._cursor < line_end else line_start
            # A table row escapes the "|" in its cells.
            stripped = text.lstrip()
            position = self._source.find(stripped, cursor, line_end)
            if position < 0:
                position = self._source.find(stripped.replace("|", "\\|"), cursor, line_end)
            position = cursor if position < 0 else position
            self._cursor = position + len(stripped)
            starts.append(start)
            source_starts.append(position - (len(text) - len(stripped)))
            start += len(text) + 1

        def map_offset(offset: int) -> int:
            index = bisect_right(starts, offset) - 1
            return max(source_starts[index] + offset - starts[index], 0)

        return map_offset

    def _read_html(self, html: str, locate: Locator) -> None:
        if unparsed := parse_html(self._handler, html, locate):
            offset = locate(len(html) - len(unparsed))
            if not unparsed.startswith("<") or unparsed.startswith("<!"):
                raise self._builder.create_error(offset, "a tag or comment is never closed")
            self._handler.add_text(unparsed, offset)
        self._handler.start_element("hr", locate(0))

    def _read_inline(self, parent: Token, locate: Locator) -> None:
        handler, content = self._handler, parent.content
        closed_tags = {name.lower() for name in _END_TAG_NAME.findall(content)}
        starts_line = True  # whether only tags precede the token on its line
        for token in parent.children or ():
            start = token.meta.get("offset", 0)
            offset = locate(start)
            match token.type:
                case "text":
                    # An autolink's text starts after its "<".
                    is_shifted = not content.startswith(token.content, start)
                    handler.add_text(token.content, offset + is_shifted)
                case "text_special":
                    handler.add_text(token.content, offset, offset + len(token.markup))
                case "softbreak" | "hardbreak":
                    is_hard = token.type == "hardbreak" or content.endswith("  ", 0, start)
                    if is_hard or self._dialect == "message":
                        handler.add_line_break()
                    else:
                        handler.add_text(" ", offset)
                case "code_inline":
                    start += len(token.markup)
                    start += content[start] in " \n" and not token.content.startswith(" ")
                    handler.add_element("code", token.content, locate(start))
                case "myst_role":
                    role = token.meta["name"]
                    add_role(handler, role, token.content, locate(start + len(role) + 3))
                case "footnote_ref":
                    self._builder.add_skipped("footnote_mark", token.meta["label"], offset)
                case "image":
                    handler.start_element("img", offset, {"alt": token.content})
                case "html_inline" | "jsx_tag":
                    self._read_tag(token, offset, closed_tags, starts_line)
                case "template_tag":
                    self._read_component(token.content, offset, _is_standalone_tag(content, token))
                case "attribute_list" if not _is_attached(content, token):
                    handler.add_text(token.content, offset)
                case _ if token.tag in _INLINE_TAGS and token.nesting == 1:
                    handler.start_element(_INLINE_TAGS[token.tag], offset, token.attrs)
                case _ if token.tag in _INLINE_TAGS:
                    handler.end_element(_INLINE_TAGS[token.tag])
            starts_line = token.type == "softbreak" or (starts_line and token.type == "jsx_tag")

    def _read_tag(
        self, token: Token, offset: int, closed_tags: set[str], starts_line: bool
    ) -> None:
        match = _TAG_NAME.match(token.content)
        name = match[1] if match else ""
        is_jsx = token.type == "jsx_tag"
        if is_jsx and not name[:1].islower():
            self._read_component(token.content, offset, is_block=starts_line)
        elif is_jsx or not name or name.lower() in closed_tags or name.lower() in VOID_TAGS:
            parse_html(self._handler, token.content, lambda start: offset + start)
        else:  # "List<String>", "<your name>"
            self._handler.add_text(token.content, offset)

    def _read_component(self, tag: str, offset: int, is_block: bool) -> None:
        """Read a JSX tag, a Hugo shortcode or a Liquid tag, whose output is unknown."""
        if is_block:
            self._handler.start_element("hr", offset)
        # Within a sentence, a title is a tooltip.
        arguments = [
            match for match in _DISPLAYED_ARGUMENT.finditer(tag) if is_block or match[1] == "text"
        ]
        for argument in arguments:
            element = "span" if argument[1] == "text" else "h6"
            self._handler.add_element(element, argument[3], offset + argument.start(3))
        if not arguments and _TEMPLATE_ARGUMENT.search(tag):
            if is_block or tag.startswith("<"):
                self._builder.add_skipped("template", tag, offset)
            else:  # It stands for a word of the sentence.
                self._handler.add_text(tag, offset)


def _is_standalone_tag(content: str, token: Token) -> bool:
    start = token.meta["offset"]
    end = start + len(token.content)
    return content[start - 1 : start] in ("", "\n", " ") and content[end : end + 1] in ("", "\n")


def _is_attached(content: str, token: Token) -> bool:
    """Return whether braces end a line or follow an element, as an attribute list does."""
    start = token.meta["offset"]
    end = start + len(token.content)
    return (
        (content[end : end + 1] in ("", "\n") and token.content.lstrip("{ ")[0] in ":#.")
        or content[start - 1 : start] in (")", "]", "*", "`")
        or token.content.startswith("{/*")
    )


def _is_date(tokens: Sequence[Token], index: int) -> bool:
    """Return whether the token at `index` opens a list's only item, which is "3. Oktober ..."."""
    item = tokens[index]
    return (
        tokens[index - 1].type == "ordered_list_open"
        and tokens[index - 1].map == item.map
        and starts_with_ordinal_date(f"{item.info}{item.markup} {tokens[index + 2].content}")
    )


def _is_number_statement(tokens: Sequence[Token], index: int) -> bool:
    """Return whether the list marker at `index` is a sentence, as "42." is in a reply."""
    number = tokens[index].info
    if not number or _is_date(tokens, index):
        return False
    opens_document = index == 1 and int(number) > 9
    opens_list = tokens[index - 1].type == "ordered_list_open"
    is_empty = tokens[index + 1].type == "list_item_close"
    return is_empty or opens_document or (opens_list and int(number) > 99)
