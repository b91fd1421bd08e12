"""Nested JSON and YAML message catalogs, whose strings are paired by key path."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from xentail.errors import InputError
from xentail.formats.localization.units import (
    COUNTS_BY_PLURAL_CATEGORY,
    MAX_UNITS,
    Message,
    Scalar,
    TranslationUnit,
    validate_unit_count,
)
from xentail.formats.records import MAX_NESTING

MAX_KEY_LENGTH = 5000

type Catalog = dict[str, Message]
type _Tree = dict[str, _Tree] | Message | None
"""An object or array by key or index, a string, another scalar, or None for null."""

_JSON_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*+"|[^\s,:\[\]{}"]+')
_SURROGATE = re.compile("[\ud800-\udfff]")
# The CLDR plural categories, as Rails nests them and as i18next appends them.
_PLURAL_KEY = re.compile(r"(.*[._])(zero|one|two|few|many|other)", re.DOTALL)
_LOCALE_ROOT = re.compile(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*\.")
_NESTING_ERROR = f"values are nested deeper than the limit of {MAX_NESTING}"


def read_json(content: str, name: str) -> Catalog:
    """Return the values of a JSON file by dotted key path."""
    # The decoder reports no positions, but it meets the literals in the order of the file.
    literal_lines = _locate_literals(content)

    def convert_value(value: Any) -> _Tree:
        if isinstance(value, str):
            line = next(literal_lines)
            if _SURROGATE.search(value):
                raise InputError(f"{name}, line {line}: the string has an unpaired surrogate")
            return Message(value, line)
        if isinstance(value, list):
            return {str(index): convert_value(item) for index, item in enumerate(value)}
        if not isinstance(value, tuple):
            line = next(literal_lines)
            return None if value is None else Scalar(json.dumps(value).removesuffix(".0"), line)
        children: dict[str, _Tree] = {}
        for key, item in value:
            _validate_new_key(key, children, name, next(literal_lines))
            children[key] = convert_value(item)
        return children

    try:
        tree = convert_value(json.loads(content, object_pairs_hook=tuple, parse_int=float))
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: not valid JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{name}: {_NESTING_ERROR}") from None
    return _flatten_tree(tree, name)


def read_yaml(content: str, name: str) -> Catalog:
    """Return the values of a YAML file by dotted key path. No tag is constructed."""
    import yaml

    node_counter = count(1)

    def convert_node(node: yaml.Node | None) -> _Tree:
        # Aliases can expand exponentially.
        if next(node_counter) > 2 * MAX_UNITS:
            raise InputError(f"{name} has more than the limit of {2 * MAX_UNITS:,} values")
        if isinstance(node, yaml.SequenceNode):
            return {str(index): convert_node(item) for index, item in enumerate(node.value)}
        if isinstance(node, yaml.MappingNode):
            return convert_mapping(node)
        if not node or node.tag.endswith(":null"):
            return None
        # YAML 1.1 resolves the labels Yes, No, On and Off as booleans.
        is_text = node.tag.endswith(":str") or node.value.lower() in ("yes", "no", "on", "off")
        return (Message if is_text else Scalar)(node.value, node.start_mark.line + 1)

    def convert_mapping(node: yaml.MappingNode) -> _Tree:
        inherited: dict[str, _Tree] = {}
        children: dict[str, _Tree] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{name}, line {line}: a key must be a scalar")
            if key.tag.endswith(":merge"):
                for base in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if isinstance(tree := convert_node(base), dict):
                        inherited = tree | inherited
            else:
                _validate_new_key(key.value, children, name, line)
                children[key.value] = convert_node(value)
        return inherited | children

    try:
        tree = convert_node(yaml.compose(content, yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(f"{name}, line {line}: not valid YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = content.count("\n", 0, error.position) + 1
        raise InputError(f"{name}, line {line}: not valid YAML: {error.reason}") from None
    except RecursionError:
        raise InputError(f"{name}: {_NESTING_ERROR}") from None
    return _flatten_tree(tree, name)


def pair_by_key(source: Catalog, target: Catalog) -> Iterator[TranslationUnit]:
    """Yield a unit for each key of either catalog.

    Languages have different plural categories. A category that only the target has is paired with
    the source's `other`, and one that only the source has is not missing.
    """
    source_root, target_root = _find_locale_root(source), _find_locale_root(target)
    if not (source_root and target_root and source_root != target_root):
        source_root = target_root = ""
    source = {key.removeprefix(source_root): message for key, message in source.items()}
    target = {key.removeprefix(target_root): message for key, message in target.items()}
    for key in source | target:
        source_message, count = source.get(key), None
        plural = _PLURAL_KEY.fullmatch(key)
        if plural and (other_key := f"{plural[1]}other") in source and other_key in target:
            if key not in target:
                continue
            source_message = source_message or source[other_key]
            count = COUNTS_BY_PLURAL_CATEGORY.get(plural[2])
        yield TranslationUnit(
            key,
            source_message,
            target.get(key),
            source_root[:-1] or None,
            target_root[:-1] or None,
            count=count,
        )


def _locate_literals(content: str) -> Iterator[int]:
    line, offset = 1, 0
    for literal in _JSON_LITERAL.finditer(content):
        line += content.count("\n", offset, literal.start())
        offset = literal.start()
        yield line


def _validate_new_key(key: str, siblings: dict[str, Any], name: str, line: int) -> None:
    if key in siblings:
        raise InputError(f"{name}, line {line}: the key {key[:80]!r} occurs twice")


def _flatten_tree(root: _Tree, name: str) -> Catalog:
    catalog: Catalog = {}

    def visit_tree(tree: _Tree, path: tuple[str, ...]) -> None:
        if len(path) > MAX_NESTING:
            raise InputError(f"{name}: {_NESTING_ERROR}")
        if isinstance(tree, Message):
            if len(key := ".".join(path)) > MAX_KEY_LENGTH:
                raise InputError(
                    f"{name}, line {tree.line}: the key path is longer than the limit of "
                    f"{MAX_KEY_LENGTH:,} characters"
                )
            _validate_new_key(key, catalog, name, tree.line)
            catalog[key] = tree
            validate_unit_count(len(catalog), name)
        elif tree:
            for key, child in tree.items():
                if not _is_metadata(key, tree):
                    visit_tree(child, (*path, key))

    if isinstance(root, Message):
        raise InputError(f"{name}, line {root.line}: expected keys with values, not one string")
    visit_tree(root, ())
    return catalog


def _is_metadata(key: str, parent: dict[str, _Tree]) -> bool:
    """Detect the notes for translators in ARB, WebExtension and FormatJS catalogs."""
    if key.startswith("@"):
        return True
    return key in ("description", "placeholders") and parent.keys() - {
        "description",
        "placeholders",
    } in ({"message"}, {"defaultMessage"})


def _find_locale_root(catalog: Catalog) -> str | None:
    """Return the prefix, such as "pt-BR.", under which Rails nests every key."""
    match = _LOCALE_ROOT.match(next(iter(catalog), ""))
    return match[0] if match and all(key.startswith(match[0]) for key in catalog) else None
