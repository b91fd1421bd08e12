"""Comparison of code blocks, apart from their comments."""

import re
from itertools import zip_longest

from xentail.documents.comparison.example_names import is_renamed_example
from xentail.text.composition import compose_text

# A block's language is often undeclared, so the common comment syntaxes apply to every block.
# String literals are matched too, so that a comment marker inside one is kept.
_COMMENT_OR_STRING_PATTERN = re.compile(
    r'''(?<!\S)/\*\*?\s(?s:.*?)(?:\*/|\Z) | <!--(?s:.*?)(?:-->|\Z)
    | ^[ \t]*+"""(?s:.*?)(?:"""|\Z)
    | (?P<string>"[^"\n]*+"|'[^'\n]*+')
    | (?<!\S)(?://|\#+(?![!-~])).* | (?:^|(?<=;))[ \t]*+(?:--|[;%]{1,4})[ ].*
    ''',
    re.VERBOSE | re.MULTILINE,
)
_METAVARIABLE_PATTERN = re.compile(r"(?<![\w<])<[^\W\d][\w -]*+>")
# A metavariable that the document's markup declares.
_DECLARED_METAVARIABLE_PATTERN = re.compile("⟨[^⟨⟩]*+⟩")
# A line that describes omitted lines. In a Python session, the same marker is a prompt.
_ELISION_PATTERN = re.compile(r"^[ \t]*+\.\.\.(?: .*)?$", re.MULTILINE)


def normalize_code(code: str) -> tuple[str, ...]:
    """Return the lines of `code` without comments, spacing, and metavariables such as `<file>`."""
    code = _COMMENT_OR_STRING_PATTERN.sub(lambda match: match["string"] or "", compose_text(code))
    code = _DECLARED_METAVARIABLE_PATTERN.sub("<>", code.replace("…", "..."))
    if ">>>" not in code:
        code = _ELISION_PATTERN.sub("...", code)
    if "</" not in code:
        code = _METAVARIABLE_PATTERN.sub("<>", code)
    return tuple(" ".join(words) for words in map(str.split, code.split("\n")) if words)


def list_comments(code: str) -> list[str]:
    """Return the comments that `normalize_code` removes."""
    matches = _COMMENT_OR_STRING_PATTERN.finditer(code)
    return [match[0].strip() for match in matches if not match["string"]]


def find_first_difference(a: str, b: str) -> tuple[str, str] | None:
    """Return the first normalized lines that differ in more than example names, or None."""
    line_pairs = zip_longest(normalize_code(a), normalize_code(b), fillvalue="the end of the block")
    return next((lines for lines in line_pairs if not is_renamed_example(*lines)), None)
