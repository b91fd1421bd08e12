"""The reader and writer of WEKA's ARFF format, for numeric features and a class."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xentail.errors import InputError
from xentail.formats.encoding import open_bytes, open_output, peek_ascii, read_text
from xentail.formats.records import Record, RecordValues
from xentail.resources.storage import write_atomically

# WEKA's classifiers reject an id column, so the pairs' group ids are stored in a comment.
_GROUP_COMMENT_PREFIX = "source_id: "

MAX_TOTAL_WEIGHT = 1_000_000

# WEKA's tokenizer: commas are white space, braces are tokens, and % starts a comment.
_TOKEN = re.compile(r"""%.*|'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|[{}'"]|[^\0- ,%{}'"]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC_TYPES = ("numeric", "real", "integer")
_NOT_ARFF_ERROR = "this is not ARFF, which has @relation, @attribute and @data"


@dataclass(frozen=True)
class _Attribute:
    is_numeric: bool
    nominal_values: dict[str, None] | None = None

    def get_sparse_default(self) -> float | str | None:
        """Return the value that a sparse row omits: 0, or the first nominal value."""
        return 0.0 if self.is_numeric else next(iter(self.nominal_values or ()), None)

    def parse_value(self, token: str) -> float | str | None:
        if token == "?":
            return None
        value = _unquote_token(token)
        if self.is_numeric:
            return _parse_number(value)
        if self.nominal_values is not None and value not in self.nominal_values:
            raise ValueError(f"the value {value[:40]!r} is not one that its @attribute line lists")
        return value


def is_arff(path: Path) -> bool:
    """Return whether `path` has the extension .arff or starts with @relation."""
    if path.suffix.lower() == ".arff":
        return True
    with open_bytes(path) as file:
        prefix = peek_ascii(file)
    lines = (line.strip() for line in prefix.splitlines())
    first_line = next((line for line in lines if line and not line.startswith(b"%")), b"")
    return first_line.lower().startswith(b"@relation")


def write_arff(
    path: Path,
    relation: str,
    names: Sequence[str],
    classes: Sequence[str],
    rows: Sequence[Sequence[float | str | None]],
    groups: Sequence[str],
) -> None:
    """Write an ARFF file atomically.

    Args:
        path: The file to create or replace.
        relation: The name of the relation.
        names: The feature names.
        classes: The values of the class attribute.
        rows: For each instance, a number for each of `names`, then one of `classes` or None.
        groups: Each row's cross-validation group id.
    """
    import arff

    content = {
        "relation": relation,
        "attributes": [*((name, "REAL") for name in names), ("class", list(classes))],
        "data": rows,
    }
    if list(groups) != [str(number) for number in range(1, len(rows) + 1)]:
        content["description"] = _GROUP_COMMENT_PREFIX + json.dumps(list(groups))
    with write_atomically(path) as temporary_path, open_output(temporary_path) as file:
        arff.dump(content, file)


def read_arff(path: Path, encoding: str | None = None) -> Iterator[Record]:
    """Yield the data rows of an ARFF file. A row with the weight n is yielded n times."""
    content = read_text(path, encoding)
    rows = list(_parse_rows(content, path))
    groups = _parse_group_ids(content, len(rows), path)
    is_weighted = any(weight != 1 for _, weight in rows)
    if is_weighted and sum(weight for _, weight in rows) > MAX_TOTAL_WEIGHT:
        raise InputError(f"{path}: the total row weight exceeds the limit of {MAX_TOTAL_WEIGHT:,}")
    for index, (record, weight) in enumerate(rows):
        if groups:
            record.values["source_id"] = groups[index]
        elif is_weighted:  # the copies of a row must stay in one cross-validation fold
            record.values.setdefault("source_id", str(index + 1))
        yield from [record] * weight


def _parse_rows(content: str, path: Path) -> Iterator[tuple[Record, int]]:
    attributes: dict[str, _Attribute] = {}
    section = ""
    for line_number, line in enumerate(content.split("\n"), 1):
        location = f"{path}, line {line_number}"
        try:
            if not (tokens := _tokenize_line(line)):
                continue
            keyword = tokens[0].lower()
            if section == "@data":
                values, weight = _parse_row(tokens, attributes)
                yield Record(location, values), weight
            elif (keyword, section) in (("@relation", ""), ("@data", "@relation")):
                section = keyword
            elif section and keyword == "@attribute":
                name, attribute = _parse_attribute(tokens[1:])
                if attributes.setdefault(name, attribute) is not attribute:
                    raise ValueError(f"two attributes have the name {name[:40]!r}")
            else:
                raise ValueError(_NOT_ARFF_ERROR)
        except ValueError as error:
            raise InputError(f"{location}: {error}") from None
    if section != "@data":
        raise InputError(f"{path}: {_NOT_ARFF_ERROR}")


def _tokenize_line(line: str) -> list[str]:
    tokens = []
    for match in _TOKEN.finditer(line):
        if match[0] in ("'", '"'):
            raise ValueError(f"the quote in column {match.end()} is not closed")
        if not match[0].startswith("%"):
            tokens.append(match[0])
    return tokens


def _unquote_token(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _parse_number(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        raise ValueError(f"the value {token[:40]!r} is not a number") from None


def _parse_attribute(tokens: list[str]) -> tuple[str, _Attribute]:
    match tokens:
        case [name, "{", *values] if "}" in values:
            nominal_values = dict.fromkeys(map(_unquote_token, values[: values.index("}")]))
            return _unquote_token(name), _Attribute(False, nominal_values)
        case [name, type_name, *_] if type_name.lower() in (*_NUMERIC_TYPES, "string", "date"):
            return _unquote_token(name), _Attribute(type_name.lower() in _NUMERIC_TYPES)
    raise ValueError(
        "an @attribute line needs a name and then numeric, string, date or {values}; "
        "a name with a space needs quotes"
    )


def _parse_row(tokens: list[str], attributes: dict[str, _Attribute]) -> tuple[RecordValues, int]:
    weight = 1.0
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        tokens, weight = tokens[:-3], _parse_number(tokens[-2])
        if weight < 0 or not weight.is_integer():
            raise ValueError(f"the row weight {weight:g} is not a non-negative integer")
    names = list(attributes)
    values: RecordValues = {}
    if (tokens[0], tokens[-1]) == ("{", "}"):
        indices, tokens = tokens[1:-1:2], tokens[2:-1:2]
        if not all(index.isdecimal() and int(index) < len(names) for index in indices):
            raise ValueError(f"a sparse row needs attribute indices from 0 to {len(names) - 1}")
        values = {name: attribute.get_sparse_default() for name, attribute in attributes.items()}
        names = [names[int(index)] for index in indices]
    if len(tokens) != len(names):
        raise ValueError(
            f"the row must have one value for each of {len(names)} attributes, not {len(tokens)}"
        )
    for name, token in zip(names, tokens, strict=True):
        values[name] = attributes[name].parse_value(token)
    return values, int(weight)


def _parse_group_ids(content: str, row_count: int, path: Path) -> list[str]:
    if not (match := re.search(f"^% *{_GROUP_COMMENT_PREFIX}(.*)", content, re.MULTILINE)):
        return []
    try:
        groups = json.loads(match[1])
    except ValueError, RecursionError:
        groups = None
    if not isinstance(groups, list) or len(groups) != row_count:
        raise InputError(
            f"{path}: the source_id comment does not list an id for each of the {row_count:,} "
            "rows. If you removed rows, remove their ids or the whole comment"
        )
    return list(map(str, groups))
