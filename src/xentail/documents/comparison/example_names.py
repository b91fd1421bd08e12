"""Detection of example names in code, such as `foo`, which a translator may rename."""

import re
from collections.abc import Sequence

from xentail.text.composition import compose_text
from xentail.text.word_frequencies import get_zipf_frequency

# A replacement that consists of English words at least this frequent is an edit, not a translation.
MIN_ENGLISH_ZIPF_FREQUENCY = 3.3

_NAME_PATTERN = re.compile(r"([\w-]+)")
_METASYNTACTIC_PATTERN = re.compile(
    r"(?<![a-z])(?:lib|(?<=-)l)?(?:foo|bar|baz|qux){1,2}(?![a-z])", re.IGNORECASE
)
# "mysql" and "mypy" are real names, so "my" needs a separator or a generic noun.
_POSSESSIVE_PATTERN = re.compile(
    r"(?i:my|your|some)(?:[-_][A-Za-z]|[A-Z][a-z]+$|app|file|module|package|project|script)"
)
_OPERAND_PATTERN = re.compile(
    r"(?:[a-z]+_)*(?:file|(?:[a-z]+_|dir|file|host|package|user)name|[a-z]+_(?:id|ID))\d?"
)
# A command with arguments. In other code, a name such as `user_name` is an identifier.
_COMMAND_PATTERN = re.compile(r"(?:[$#] )?[a-z][\w.-]*+(?: (?!=)[^\s(),:]++)++")


def is_renamed_example(a: str, b: str) -> bool:
    """Return whether the code `a` and `b` differ only in example names. Either may be English."""
    a, b = compose_text(a), compose_text(b)
    return _has_translated_names(a, b) or _has_translated_names(b, a)


def remove_renamed_examples(
    a_values: Sequence[str], b_values: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the unmatched code of two versions without the pairs that are renamed examples."""
    a_remaining, b_remaining = [], list(b_values)
    for a in a_values:
        if b := next((b for b in b_remaining if is_renamed_example(a, b)), None):
            b_remaining.remove(b)
        else:
            a_remaining.append(a)
    return a_remaining, b_remaining


def _has_translated_names(source: str, target: str) -> bool:
    # Names are at the odd indices, and the punctuation between them is at the even ones.
    source_parts, target_parts = _NAME_PATTERN.split(source), _NAME_PATTERN.split(target)
    if source_parts[::2] != target_parts[::2]:
        return False
    is_command = bool(_COMMAND_PATTERN.fullmatch(source))
    # "bar" alone is more often a word, as in `kind="bar"`.
    has_metasyntactic_name = bool(_METASYNTACTIC_PATTERN.search(source.lower().replace("bar", "")))
    return all(
        name == replacement
        or (
            (
                (has_metasyntactic_name and _METASYNTACTIC_PATTERN.search(name))
                or _POSSESSIVE_PATTERN.match(name)
                or (is_command and index and _OPERAND_PATTERN.fullmatch(name))
            )
            and _is_translation(name, replacement)
        )
        for index, (name, replacement) in enumerate(
            zip(source_parts[1::2], target_parts[1::2], strict=True)
        )
    )


def _is_translation(name: str, replacement: str) -> bool:
    """Return whether `replacement` keeps the digits and option dashes and has a foreign word."""
    if re.findall(r"^-+|\d+", name) != re.findall(r"^-+|\d+", replacement):
        return False
    words, new_words = (set(re.findall(r"[^\W\d_]+", text.lower())) for text in (name, replacement))
    return not _METASYNTACTIC_PATTERN.search(replacement) and any(
        (get_zipf_frequency(word, "en") or 0) < MIN_ENGLISH_ZIPF_FREQUENCY
        for word in new_words - words
    )
