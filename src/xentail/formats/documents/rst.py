"""The reStructuredText reader. It needs no Sphinx: unknown directives are read from their text."""

import re
import textwrap

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from xentail.formats.documents.builder import MAX_NESTING, convert_parser_errors
from xentail.formats.documents.directives import (
    DIRECTIVE_SKIP_REASONS,
    DIRECTIVES_WITH_PROSE_ARGUMENT,
    OPTION_LINE,
    add_role,
)
from xentail.formats.documents.elements import ElementHandler
from xentail.formats.documents.model import Content, SkipReason

# docutils takes quadratic time in the length of a line.
MAX_LINE_LENGTH = 10_000
# docutils records no reliable positions, so text is searched for this far past the previous text.
SEARCH_WINDOW = 20_000

_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?(?:\n|\Z)")
_ROLE = re.compile(r":([\w:.+-]+):`(.*)`", re.DOTALL)
_TAGS = {
    "bullet_list": "ul",
    "enumerated_list": "ol",
    "list_item": "li",
    "table": "table",
    "row": "tr",
    "literal": "code",
    "math": "code",
    "superscript": "sup",
    "subscript": "sub",
    "reference": "a",
    "rubric": "h6",
    "field_name": "h6",
}
_SKIP_REASONS: dict[str, SkipReason] = {
    **dict.fromkeys(("literal_block", "doctest_block", "math_block"), "code_block"),
    **dict.fromkeys(("footnote_reference", "citation_reference", "label"), "footnote_mark"),
}


def read_rst(source: str, name: str) -> Content:
    """Return the content of a reStructuredText file. No other file or URL is opened."""
    reader = _RstReader(source, name)
    if match := re.search(rf"(?m)^.{{{MAX_LINE_LENGTH + 1}}}", source):
        message = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
        raise reader.handler.builder.create_error(match.start(), message)
    with convert_parser_errors(name, "reStructuredText"):
        reader.read_text(source, depth=0)
    return reader.handler.build_content()


class _RstReader:
    def __init__(self, source: str, name: str) -> None:
        self.handler = ElementHandler(source, name)
        self._source, self._cursor = source, 0
        self._section_level = 0
        self._substitutions: dict[str, nodes.Element] = {}
        self._targets: dict[str, str] = {}
        self._settings = frontend.get_default_settings(Parser)
        vars(self._settings).update(
            report_level=5,
            halt_level=5,
            file_insertion_enabled=False,
            raw_enabled=False,
            syntax_highlight="none",
            line_length_limit=8 * MAX_LINE_LENGTH,  # after tab expansion
        )

    def read_text(self, text: str, depth: int) -> None:
        """Parse `text`, which is the source or the body of one of its directives."""
        document = utils.new_document(self.handler.builder.name, self._settings)
        try:
            Parser().parse(text, document)
        except RecursionError:
            self.handler.builder.validate_depth(MAX_NESTING + 1, self._cursor)
        self._substitutions |= document.substitution_defs
        for target in document.findall(nodes.target):
            self._targets |= dict.fromkeys(target["names"], target.get("refuri", ""))
        for child in document.children:
            self._read_node(child, depth + 1)

    def _find_text(self, text: str) -> int:
        """Return the source offset of the first line of `text`, and move past its last line."""
        offsets = []
        for line in filter(None, map(str.strip, text.split("\n"))):
            offset = self._source.find(line, self._cursor, self._cursor + SEARCH_WINDOW + len(line))
            if offset >= 0:
                offsets.append(offset)
                self._cursor = offset + len(line)
        return offsets[0] if offsets else self._cursor

    def _add_text(self, text: str) -> None:
        # In a text node, a NUL character stands for the backslash of an escape.
        for part in re.split(r"(\n)|\0[ \n]?", text):
            if part:
                indent = len(part) - len(part.lstrip())
                self.handler.add_text(part, self._find_text(part) - indent)

    def _add_skipped(self, reason: SkipReason, text: str) -> None:
        self.handler.builder.add_skipped(reason, text.strip("\n"), self._find_text(text))

    def _read_node(self, node: nodes.Node, depth: int) -> None:
        self.handler.builder.validate_depth(depth, self._cursor)
        if not isinstance(node, nodes.Element):
            self._add_text(str(node))
        elif isinstance(node, nodes.system_message):
            # A warning about a title's underline quotes the title, which is also in the tree.
            if "line too short" not in node.children[0].astext():
                for block in node.findall(nodes.literal_block):
                    self._read_unparsed_block(block.astext(), depth)
        elif reason := _SKIP_REASONS.get(node.tagname):
            self._add_skipped(reason, node.astext())
        elif isinstance(node, nodes.image):
            self._add_skipped("image", node.get("alt", ""))
        elif isinstance(node, nodes.problematic) and (match := _ROLE.fullmatch(node.astext())):
            add_role(self.handler, match[1], match[2], self._find_text(match[0]) + match.start(2))
        elif isinstance(node, nodes.substitution_reference):
            definition = self._substitutions.get(node["refname"])
            text = f"{{{node.astext()}}}" if definition is None else definition.astext()
            self.handler.add_text(text, self._find_text(node.rawsource), self._cursor)
        elif isinstance(node, nodes.reference) and node.rawsource.startswith(":"):
            # The text of a role such as :pep: is generated.
            self.handler.add_text(node.astext(), self._find_text(node.rawsource), self._cursor)
        elif isinstance(node, nodes.Invisible) and not (
            isinstance(node, nodes.target) and node.children
        ):
            if not isinstance(node.parent, nodes.TextElement):
                self._find_text(node.rawsource)
        else:
            self._read_element(node, depth)

    def _read_element(self, node: nodes.Element, depth: int) -> None:
        tag, start = self._get_tag(node), self._cursor
        reference_name = node.get("refname", "")
        attributes = {
            "href": node.get("refuri") or self._targets.get(reference_name) or reference_name,
            "colspan": node.get("morecols", 0) + 1,
            "rowspan": node.get("morerows", 0) + 1,
        }
        if isinstance(node, nodes.paragraph | nodes.title):  # moves past the markup before it
            start = self._cursor = self._find_text(node.rawsource.partition("\n")[0])
        self.handler.start_element(tag, start, attributes)
        self._section_level += isinstance(node, nodes.section)
        end = start
        for child in node.children:
            self._read_node(child, depth + 1)
            end = max(end, self._cursor)
            if tag == "tr" and "\n" in child.astext():  # the cells' lines alternate in the source
                self._cursor = start
        self._cursor = max(end, self._cursor)
        if tag == "a":
            self._cursor = start
            self._find_text(node.rawsource)
            self._cursor = max(end, self._cursor)
        self._section_level -= isinstance(node, nodes.section)
        self.handler.end_element(tag)

    def _get_tag(self, node: nodes.Element) -> str:
        if isinstance(node, nodes.title):
            is_section_title = isinstance(node.parent, nodes.section)
            return f"h{min(self._section_level, 6) if is_section_title else 6}"
        if isinstance(node, nodes.entry):
            return "th" if isinstance(node.parent.parent, nodes.thead) else "td"
        return _TAGS.get(node.tagname, "span" if isinstance(node, nodes.Inline) else "div")

    def _read_unparsed_block(self, text: str, depth: int) -> None:
        """Read a block that docutils rejected, which is usually a Sphinx directive."""
        if not (match := _DIRECTIVE.match(text)):
            self._add_skipped("template", text)
            return
        directive, argument, start = match[1], match[2] or "", match.end()
        while option := OPTION_LINE.match(text, start):
            start = option.end()
        options, body = text[match.end() : start], textwrap.dedent(text[start:])
        reason = DIRECTIVE_SKIP_REASONS.get(directive)
        self._find_text(text[: match.start(2)] if argument else match[0])
        if directive in DIRECTIVES_WITH_PROSE_ARGUMENT and not options:
            body = f"{argument}\n{body}"
        elif directive in DIRECTIVES_WITH_PROSE_ARGUMENT:
            self.read_text(argument, depth)
        elif reason != "code_block":
            self._add_skipped("template", argument)
        self._add_skipped("template", options)
        if reason:
            self._add_skipped(reason, body)
        else:
            self.read_text(body, depth)
