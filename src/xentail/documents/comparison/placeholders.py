"""Markup and ICU messages in software strings, which a translation must preserve."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from xentail.text.placeholders import PLACEHOLDER_PATTERN

MAX_ICU_SELECTORS = 64

_TAG_PATTERN = re.compile(r"<(/?)([a-zA-Z][\w:-]*+|\d++)(?:\s[^<>]*?)?(/?)>")
_VOID_TAGS = {"br", "hr", "img", "input", "wbr"}
_MARKDOWN_LINK_PATTERN = re.compile(r"\[([^\[\]]*+)\]\([^()\s]*+\)")
# A keyboard accelerator, as in "&Open" and "開く(_O)".
_ACCELERATOR_PATTERN = re.compile(r"\([&_][A-Za-z]\)|(?<![\w&])&(?=[^\W\d])")
_MARKED_WORD_PATTERN = re.compile(r"(?<![\w&{])(?<!%\()[^\W_]*+[&_][^\W_]++(?![\w;])")
_ICU_SELECTION_PATTERN = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal)\s*+,")
_STRFTIME_DATE_PATTERN = re.compile(r"%[-_^]?[YymBbHIMAa]")
_LDML_FIELD_PATTERN = re.compile(r"([yYMLdDEHhmsSaAzZ])\1*")

type _IcuNodes = list[str | dict[str, Any]]


def find_unmatched_tags(source: str, target: str) -> tuple[list[str], list[str]]:
    """Return the tags that only `source` has, and those that only `target` has.

    Attributes are ignored. So is a word in angle brackets that is never closed, such as `<file>`,
    and an element that `target` adds, such as the `<sup>` of a French ordinal.
    """
    closed_names = _list_closed_tags(source + target)
    a, b = (
        Counter(
            f"<{slash}{name}>"
            for slash, name, self_closing in _TAG_PATTERN.findall(text)
            if slash or self_closing or name.lower() in _VOID_TAGS or name in closed_names
        )
        for text in (source, target)
    )
    missing, added = a - b, b - a
    is_balanced = all(added[f"<{name}>"] == added[f"</{name}>"] for name in closed_names)
    return list(missing), [] if is_balanced and not missing else list(added)


def is_date_format(text: str) -> bool:
    """Return whether `text` is a strftime or LDML pattern, which each locale writes its own way."""
    if _STRFTIME_DATE_PATTERN.search(text):
        return not re.search(r"[^\W\d]{3}", re.sub(r"%[-_^]?\w", " ", text))
    # A number or a placeholder is not a field, so "5 mm" and "{0} mm" are lengths.
    fields = re.findall(r"\w+|[%{]", re.sub("'[^']*'", "", text))
    return bool(re.search("yy|YY|MM|mm", text)) and all(map(_LDML_FIELD_PATTERN.fullmatch, fields))


def mask_markup(text: str) -> str:
    """Return the prose of a software string, with its placeholders in a form that has no digit."""
    closed_names = _list_closed_tags(text)

    def mask_tag(match: re.Match[str]) -> str:
        if match[2].lower() in _VOID_TAGS:
            return " "
        return "" if match[3] or match[2] in closed_names else match[0]

    def mask_placeholder(match: re.Match[str]) -> str:
        name = match["key"] or match["variable"] or match["name"] or ""
        return (
            "%" if match[0] == "%%" else f"{{{name}}}" if name.replace("_", "").isalpha() else "X"
        )

    text = _TAG_PATTERN.sub(mask_tag, _MARKDOWN_LINK_PATTERN.sub(r"\1", text))
    text = html.unescape(PLACEHOLDER_PATTERN.sub(mask_placeholder, text))
    return " ".join(_ACCELERATOR_PATTERN.sub("", text).split())


def remove_accelerators(source: str, target: str) -> tuple[str, str]:
    """Remove the marks of "E&xit" and "Ö_ffnen". An identifier would be the same in both texts."""
    a_words, b_words = (set(_MARKED_WORD_PATTERN.findall(text)) for text in (source, target))
    if len(a_words - b_words) != 1 or len(b_words - a_words) != 1:
        return source, target
    (a_word,), (b_word,) = a_words - b_words, b_words - a_words
    return (
        source.replace(a_word, re.sub("[&_]", "", a_word)),
        re.sub(r"\([&_]\w\)", "", target).replace(b_word, re.sub("[&_]", "", b_word)),
    )


def expand_icu_messages(source: str, target: str) -> dict[str, tuple[str, str]]:
    """Render two ICU messages for each selector of their plural and select arguments.

    Returns:
        The plain messages by selector. A message that lacks a selector uses `other`. If neither
        message has a selection, or `source` is not valid ICU, the only selector is "".

    Raises:
        ValueError: If `target` is not valid ICU, renames a case, or exceeds `MAX_ICU_SELECTORS`.
    """
    if not any(map(_ICU_SELECTION_PATTERN.search, (source, target))):
        return {"": (source, target)}
    from pyicumessageformat import Parser

    try:
        source_nodes = Parser().parse(source)
    except SyntaxError:
        return {"": (source, target)}
    try:
        target_nodes = Parser().parse(target)
    except SyntaxError as error:
        raise ValueError(str(error)) from None
    source_cases, target_cases = map(_list_select_cases, (source_nodes, target_nodes))
    if source_cases - target_cases and (unknown_cases := target_cases - source_cases):
        raise ValueError(f"The source has no case {', '.join(sorted(unknown_cases))}")
    selectors = dict.fromkeys([*_list_selectors(target_nodes), "other"])
    if len(selectors) > MAX_ICU_SELECTORS:
        raise ValueError(f"It has more than the limit of {MAX_ICU_SELECTORS} selectors")
    return {
        selector: (_render_icu(source_nodes, selector), _render_icu(target_nodes, selector))
        for selector in selectors
    }


def _list_closed_tags(text: str) -> set[str]:
    return {name for slash, name, _ in _TAG_PATTERN.findall(text) if slash}


def _walk_arguments(nodes: _IcuNodes) -> Iterator[dict[str, Any]]:
    for node in nodes:
        if isinstance(node, dict):
            yield node
            for branch in node.get("options", {}).values():
                yield from _walk_arguments(branch)


def _list_selectors(nodes: _IcuNodes) -> list[str]:
    return [selector for node in _walk_arguments(nodes) for selector in node.get("options", ())]


def _list_select_cases(nodes: _IcuNodes) -> set[str]:
    selections = (node for node in _walk_arguments(nodes) if node.get("type") == "select")
    return {case for node in selections for case in node["options"]}


def _render_icu(nodes: _IcuNodes, selector: str) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, str):
            parts.append(node)
        elif options := node.get("options"):
            parts.append(_render_icu(options.get(selector, options["other"]), selector))
        else:
            parts.append(f"{{{node['name']}}}")
    return "".join(parts)
