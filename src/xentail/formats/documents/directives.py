"""The directives and roles of Sphinx, which reStructuredText and MyST share."""

import re

from xentail.formats.documents.elements import ElementHandler
from xentail.formats.documents.model import SkipReason

# The body of any other directive is prose.
DIRECTIVE_SKIP_REASONS: dict[str, SkipReason] = {
    **dict.fromkeys(
        (
            *("code", "code-block", "code-cell", "sourcecode", "doctest", "testcode", "testsetup"),
            *("testoutput", "testcleanup", "math", "mermaid", "graphviz", "productionlist", "raw"),
            *("ipython", "console", "eval-rst"),
        ),
        "code_block",
    ),
    **dict.fromkeys(("toctree", "contents", "index"), "navigation"),
    **dict.fromkeys(("include", "literalinclude", "autosummary", "meta"), "template"),
    "image": "image",
}
# The argument of any other directive is an identifier, such as a path or a signature.
DIRECTIVES_WITH_PROSE_ARGUMENT = {
    *("admonition", "attention", "caution", "danger", "error", "hint", "important", "note", "tip"),
    *("warning", "seealso", "todo", "rubric", "topic", "sidebar", "dropdown", "tab", "tab-item"),
    *("group-tab", "card", "grid-item-card", "table", "list-table", "csv-table"),
    *("versionadded", "versionchanged", "versionremoved", "deprecated"),
}
OPTION_LINE = re.compile(r"[ \t]*:[\w-]+:(?:[ \t].*)?(?:\n|\Z)")

_REFERENCE_ROLES = {"ref", "doc", "term", "any", "numref", "download"}
_ROLE_TAGS = {
    **dict.fromkeys(("abbr", "dfn", "guilabel", "menuselection", "emphasis", "strong"), "span"),
    **dict.fromkeys(("sup", "superscript"), "sup"),
    **dict.fromkeys(("sub", "subscript"), "sub"),
    **dict.fromkeys(("del", "strike"), "del"),
}
_EXPLICIT_TITLE = re.compile(r"(?s)(.*\S)\s+<([^<>]+)>")


def add_role(handler: ElementHandler, role: str, content: str, offset: int) -> None:
    """Report a role whose `content` is at the source `offset`. An unknown role is inline code."""
    if match := _EXPLICIT_TITLE.fullmatch(content):
        handler.add_element("a", match[1], offset, href=match[2])
    elif role in ("pep", "rfc"):
        handler.add_text(f"{role.upper()} {content}", offset, offset + len(content))
    elif role in _REFERENCE_ROLES:
        handler.add_element("a", content, offset, href=content)
    else:
        text = content.lstrip("~!")
        handler.add_element(_ROLE_TAGS.get(role, "code"), text, offset + len(content) - len(text))
