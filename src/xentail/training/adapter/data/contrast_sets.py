"""The project's contrast sets: texts in several languages, with alternative words.

A file has items separated by blank lines. Each line of an item is `ROLE LANGUAGE TEXT`:

- `p` is a premise. All premises of an item are equivalent.
- `e`, `n` and `c` are entailed, neutral and contradicted hypotheses. `[[...]]` marks an error.
- `q` is the question that the hypotheses answer.

A slot `{KEY first|second}` has two incompatible alternatives. The labels hold for the first, and
lines that all use the second for one key agree again. A slot whose first alternative is empty in
every line is an optional detail.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from xentail.errors import InputError
from xentail.training.adapter.examples import (
    CONTRADICTION,
    NEUTRAL,
    AnnotatedText,
    Span,
    create_group,
)

_LINE = re.compile(r"([pencq]) ([a-z]{2}) (\S.*)")
_MARKUP = re.compile(
    r"\{(?P<key>\d) (?P<first>[^{}|]*)\|(?P<second>[^{}|]*)\}|\[\[(?P<error>.+?)\]\]"
)
_ERROR_LABELS = {"n": NEUTRAL, "c": CONTRADICTION}
_NO_SPACE_BEFORE = re.compile(r"\s|[.,;:!?)،؟।]|$")


class ContrastLine(NamedTuple):
    """A line of an item. `template` is its text, with the markup."""

    role: str
    language: str
    template: str

    @property
    def keys(self) -> list[str]:
        """The distinct keys of the line's slots."""
        return sorted({match["key"] for match in _MARKUP.finditer(self.template) if match["key"]})

    def render_text(
        self, switched_keys: Collection[str] = (), labels: Mapping[str, int] | None = None
    ) -> AnnotatedText:
        """Return the text, with a span for each error mark and for each slot in `labels`.

        Args:
            switched_keys: The slots that use their second alternative.
            labels: The span label for each key. An empty alternative has no span.
        """
        text, offset = "", 0
        spans: list[Span] = []
        for match in _MARKUP.finditer(self.template):
            text += self.template[offset : match.start()]
            offset = match.end()
            if key := match["key"]:
                part = match["second" if key in switched_keys else "first"]
                label = (labels or {}).get(key)
            else:
                part, label = match["error"], _ERROR_LABELS[self.role]
            if part and label:
                spans.append((len(text), len(text) + len(part), label))
            if not part and _NO_SPACE_BEFORE.match(self.template, offset):
                offset += not text and self.template.startswith(" ", offset)
                text = text.removesuffix(" ")
            text += part
        return AnnotatedText(text + self.template[offset:], tuple(spans))


class ContrastItem(NamedTuple):
    """The lines about one premise, and the keys of their optional slots."""

    corpus: str
    group: str
    premises: list[ContrastLine]
    hypotheses: list[ContrastLine]
    question: str | None
    optional_keys: frozenset[str]


def parse_item(text: str, corpus: str) -> ContrastItem:
    """Parse the lines of one item.

    Raises:
        ValueError: If a line is malformed, or the premises have different slots.
    """
    lines, required_keys = [], set()
    for line in text.splitlines():
        if not (match := _LINE.fullmatch(line)) or re.search(r"[{}]|\[\[", _MARKUP.sub("", line)):
            raise ValueError(f"malformed line {line!r}")
        marks = list(_MARKUP.finditer(line))
        if (match[1] in _ERROR_LABELS) != any(mark["error"] for mark in marks):
            raise ValueError(f"exactly the roles n and c have [[...]], unlike {line!r}")
        lines.append(ContrastLine(*match.groups()))
        required_keys |= {mark["key"] for mark in marks if mark["first"]}
    premises = [line for line in lines if line.role == "p"]
    if len({tuple(line.keys) for line in premises}) != 1:
        raise ValueError("an item needs at least one premise, and the same slots in all of them")
    return ContrastItem(
        corpus,
        create_group("contrasts", premises[0].render_text().text),
        premises,
        [line for line in lines if line.role in "enc"],
        next((line.template for line in lines if line.role == "q"), None),
        frozenset(key for line in lines for key in line.keys) - required_keys,
    )


def read_contrast_sets(directory: Path) -> Iterator[ContrastItem]:
    """Read each NAME.txt in `directory` as the corpus "contrast-NAME".

    Raises:
        InputError: If an item is malformed.
    """
    for path in sorted(directory.glob("*.txt")):
        line_number = 1
        for text in path.read_text("utf-8").split("\n\n"):
            try:
                yield parse_item(text, f"contrast-{path.stem}")
            except ValueError as error:
                raise InputError(f"{path}, item at line {line_number}: {error}") from error
            line_number += text.count("\n") + 2
