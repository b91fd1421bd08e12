"""The translation unit that every localization reader produces."""

from dataclasses import dataclass
from typing import NamedTuple

from xentail.errors import InputError

MAX_UNITS = 100_000


class Message(NamedTuple):
    """A string of a localization file, and the 1-based line on which it starts."""

    text: str
    line: int


class Scalar(Message):
    """A number or a boolean, which must be the same in every language."""


# The CLDR plural categories whose message may spell out its number.
COUNTS_BY_PLURAL_CATEGORY = {"zero": 0, "one": 1, "two": 2}


@dataclass(frozen=True)
class TranslationUnit:
    """A source string and its translation.

    Attributes:
        key: The unit's id, key path or start time. None if only its line identifies it.
        source: The source string, or None if the source file lacks the key.
        target: The translation, or None if the target file lacks the key.
        source_language: The locale that the file declares for `source`, if any.
        target_language: The same for `target`.
        is_fuzzy: Whether gettext ignores the translation.
        is_translatable: False if the file marks the string as not to be translated.
        count: The number that a plural form such as `one` stands for and may spell out.
    """

    key: str | None
    source: Message | None
    target: Message | None
    source_language: str | None = None
    target_language: str | None = None
    is_fuzzy: bool = False
    is_translatable: bool = True
    count: int | None = None


def validate_unit_count(unit_count: int, name: str) -> None:
    """Raise `InputError` if the file `name` has more than `MAX_UNITS` entries."""
    if unit_count > MAX_UNITS:
        raise InputError(f"{name} has more than the limit of {MAX_UNITS:,} entries")
