"""XML parsing for XLIFF and TMX, with line numbers and without entities."""

from collections.abc import Iterator
from typing import NoReturn, cast
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from xentail.errors import InputError
from xentail.formats.localization.units import Message
from xentail.formats.records import MAX_NESTING

# The inline elements of XLIFF and TMX. The content of those that stand for native code is not text.
_STANDALONE_CODES = ("x", "ph", "it", "ut")
_OPENING_CODES = ("bpt", "bx", "sc")
_CLOSING_CODES = ("ept", "ex", "ec")
_PAIRED_CODES = ("g", "pc")


class XmlElement(Element):
    """An element whose tag and attribute names have no namespace prefix."""

    line = 1


def parse_xml(content: str, name: str, root_tag: str) -> XmlElement:
    """Parse the `content` of the file `name`. No DTD or external entity is loaded.

    Raises:
        InputError: If it is malformed, uses a custom entity, exceeds `MAX_NESTING`, or its root
            element is not `root_tag`.
    """
    parser, builder = expat.ParserCreate(), TreeBuilder(element_factory=XmlElement)
    depth = 0

    def raise_error(cause: str) -> NoReturn:
        raise InputError(f"{name}, line {parser.CurrentLineNumber}: {cause}")

    def start_element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        tag = _remove_prefix(tag)
        if not depth and tag != root_tag:
            raise_error(f"expected the root element <{root_tag}>, not <{tag[:40]}>")
        depth += 1
        if depth > MAX_NESTING:
            raise_error(f"elements are nested deeper than the limit of {MAX_NESTING}")
        element = builder.start(tag, {_remove_prefix(key): attributes[key] for key in attributes})
        cast(XmlElement, element).line = parser.CurrentLineNumber

    def end_element(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_remove_prefix(tag))

    def reject_entity(entity_name: str, *_: object) -> None:
        raise_error(f"the custom entity {entity_name[:40]!r} is not supported")

    parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = reject_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{name}, line {error.lineno}: not valid XML: {cause}") from None
    return cast(XmlElement, builder.close())


def extract_message(element: Element | None) -> Message | None:
    """Return the text of `element`, with its inline codes as `{x1}` and `<g2>...</g2>`."""
    if element is None:
        return None
    return Message("".join(_render_content(element)), cast(XmlElement, element).line)


def _render_content(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        code_id = child.get("id") or child.get("x") or ""
        code_id = "".join(character for character in code_id if character.isalnum())
        if child.tag in _STANDALONE_CODES:
            yield f"{{x{code_id}}}"
        elif child.tag in _OPENING_CODES:
            yield f"<g{code_id}/>"
        elif child.tag in _PAIRED_CODES:
            yield from (f"<g{code_id}>", *_render_content(child), f"</g{code_id}>")
        elif child.tag not in _CLOSING_CODES:
            yield from _render_content(child)
        yield child.tail or ""


def _remove_prefix(qualified_name: str) -> str:
    return qualified_name.rpartition(":")[2]
