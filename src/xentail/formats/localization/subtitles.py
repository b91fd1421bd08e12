"""SubRip and WebVTT subtitles, whose cues are paired by time."""

import html
import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from more_itertools import split_at, split_when

from xentail.errors import InputError
from xentail.formats.localization.units import Message, TranslationUnit, validate_unit_count

# The share of the shorter of two cues that the other must overlap for them to correspond.
MIN_OVERLAP_RATIO = 0.4

_TIMING_LINE = re.compile(r"\s*\d[\d:.,]*\s*-->")
_WEBVTT_METADATA = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")

type _NumberedLine = tuple[int, str]


class Cue(NamedTuple):
    """A subtitle, with its start and end in milliseconds."""

    start: int
    end: int
    message: Message


def read_srt(content: str, name: str) -> list[Cue]:
    """Return the cues of a SubRip file in order of time."""
    return _read_cues(content, name, "srt")


def read_webvtt(content: str, name: str) -> list[Cue]:
    """Return the cues of a WebVTT file in order of time, without notes and styles."""
    return _read_cues(content, name, "vtt")


def pair_by_time(source: Sequence[Cue], target: Sequence[Cue]) -> Iterator[TranslationUnit]:
    """Yield a unit for each run of overlapping cues. Its key is the start time.

    A sentence that continues in the next cue stays in the same unit, because its translation may
    have another word order.
    """
    from pysubs2.time import ms_to_str

    groups: list[tuple[list[Cue], list[Cue]]] = []
    timeline = sorted((cue, side) for side, cues in enumerate((source, target)) for cue in cues)
    for cue, side in timeline:
        if not (groups and _belongs_to_group(cue, groups[-1][side], groups[-1][1 - side])):
            groups.append(([], []))
        groups[-1][side].append(cue)
    for source_cues, target_cues in groups:
        key = ms_to_str((source_cues or target_cues)[0].start, fractions=True)
        yield TranslationUnit(key, _join_cues(source_cues), _join_cues(target_cues))


def _belongs_to_group(cue: Cue, same_side: list[Cue], other_side: list[Cue]) -> bool:
    if other_side:
        other = other_side[-1]
        overlap = min(cue.end, other.end) - max(cue.start, other.start)
        if overlap >= MIN_OVERLAP_RATIO * min(cue.end - cue.start, other.end - other.start):
            return True
    previous_text = same_side[-1].message.text if same_side else "."
    return cue.message.text[0].islower() and (
        previous_text[-1].isalnum() or previous_text[-1] == ","
    )


def _join_cues(cues: list[Cue]) -> Message | None:
    text = " ".join(cue.message.text for cue in cues)
    return Message(text, cues[0].message.line) if cues else None


def _read_cues(content: str, name: str, format_name: str) -> list[Cue]:
    """Split blocks here, as pysubs2 has no line numbers and reads WebVTT notes as cue text."""
    cue_blocks: list[list[_NumberedLine]] = []
    for block in filter(None, split_at(enumerate(content.split("\n"), 1), _is_blank)):
        line_number, first_line = block[0]
        if any(_TIMING_LINE.match(line) for _, line in block):
            cue_blocks += _split_adjacent_cues(block)
        elif format_name == "srt" and cue_blocks and not first_line.strip()[0].isdigit():
            cue_blocks[-1] += block  # Players accept a blank line inside a SubRip cue.
        elif not (format_name == "vtt" and _WEBVTT_METADATA.match(first_line)):
            raise InputError(f"{name}, line {line_number}: expected a cue with START --> END")
        validate_unit_count(len(cue_blocks), name)
    cues = (_parse_cue(block, name, format_name) for block in cue_blocks)
    return sorted((cue for cue in cues if cue.message.text), key=attrgetter("start"))


def _is_blank(numbered_line: _NumberedLine) -> bool:
    return not numbered_line[1].strip()


def _split_adjacent_cues(block: list[_NumberedLine]) -> list[list[_NumberedLine]]:
    """Return each cue from its timing line on, without the identifier that precedes that line."""
    parts = list(split_when(block, lambda _, following: bool(_TIMING_LINE.match(following[1]))))
    for part in parts[:-1]:
        if part[-1][1].strip().isdigit():
            part.pop()
    return [part for part in parts if part and _TIMING_LINE.match(part[0][1])]


def _parse_cue(block: list[_NumberedLine], name: str, format_name: str) -> Cue:
    from pysubs2.formats import SubripFormat, WebVTTFormat

    parser = SubripFormat if format_name == "srt" else WebVTTFormat
    (line_number, timing_line), *text_lines = block
    times = [parser.timestamp_to_ms(groups) for groups in parser.TIMESTAMP.findall(timing_line)]
    if len(times) != 2 or times[0] > times[1]:
        raise InputError(f"{name}, line {line_number}: expected a start time and a later end time")
    text = html.unescape(_TAG.sub("", " ".join(line for _, line in text_lines)))
    return Cue(times[0], times[1], Message(" ".join(text.split()), line_number + 1))
