"""A text length that is comparable across scripts."""

import re

from xentail.text.composition import compose_text

_CJK_PATTERN = re.compile("[\u2e80-\ud7ff\uf900-\ufaff]")  # Chinese, Japanese and Korean


def estimate_text_length(text: str) -> int:
    """Return the approximate length of `text` in English: a CJK character counts as three."""
    if text.isascii():
        return len(text)
    text = compose_text(text)
    return len(text) + 2 * len(_CJK_PATTERN.findall(text))
