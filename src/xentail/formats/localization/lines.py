"""Line-aligned text files: line N of one is the translation of line N of the other."""

from collections.abc import Iterator
from typing import NamedTuple

from xentail.errors import InputError
from xentail.formats.localization.units import Message, TranslationUnit


class LineFile(NamedTuple):
    """A file's name, and its lines up to the last one that is not blank."""

    name: str
    lines: list[str]


def read_lines(content: str, name: str) -> LineFile:
    """Split `content` at line feeds only, as a segment may contain other line separators."""
    return LineFile(name, content.rstrip().split("\n") if content.strip() else [])


def pair_by_line(source: LineFile, target: LineFile) -> Iterator[TranslationUnit]:
    """Yield a unit for each line number.

    Raises:
        InputError: If the line counts differ, because every later pair could be wrong.
    """
    if len(source.lines) != len(target.lines):
        raise InputError(
            f"aligned files must have the same line count, but {source.name} has "
            f"{len(source.lines):,} and {target.name} has {len(target.lines):,}"
        )
    for line, texts in enumerate(zip(source.lines, target.lines, strict=True), 1):
        yield TranslationUnit(None, Message(texts[0], line), Message(texts[1], line))
