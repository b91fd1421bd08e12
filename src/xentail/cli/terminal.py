"""Escaping of control characters in terminal output."""

import codecs
import io
import re
import sys
from typing import Any, TextIO

LABEL_COLORS = {
    "entailment": "green",
    "bidirectional": "green",
    "forward": "green",
    "backward": "yellow",
    "neutral": "yellow",
    "no_entailment": "yellow",
    "contradiction": "red",
}

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CONTROL_EXCEPT_LAYOUT = re.compile(rf"(?![\t\n]){_CONTROL.pattern}")
_STYLE = re.compile(r"(\x1b\[[0-9;]*m)")
# Reset, bold, dim, underline, and foreground colors other than black and white: none hides text.
_ALLOWED_STYLE = re.compile(r"\x1b\[(?:[0124]|3[1-6])m")
# tqdm starts a write with a carriage return, and moves the cursor up in a write of its own.
_PROGRESS_PREFIX = re.compile(r"\r|(?:\x1b\[A)+\z|")


def sanitize_line(text: str) -> str:
    """Collapse `text` to one line, and replace its control characters with U+FFFD."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def escape_control_characters(text: str) -> str:
    """Replace each control character except tab and newline with its hexadecimal escape."""
    return _CONTROL_EXCEPT_LAYOUT.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


class EscapingStream:
    """A text stream proxy that escapes control characters. Bytes written to `buffer` bypass it.

    Attributes:
        allows_styles: Whether color and emphasis sequences pass. Otherwise they are removed.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.allows_styles = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        """Write `text` escaped, and return its original length."""
        prefix = _PROGRESS_PREFIX.match(text)
        assert prefix  # the pattern also matches the empty string
        parts = _STYLE.split(text[prefix.end() :])
        parts[::2] = map(escape_control_characters, parts[::2])
        parts[1::2] = (
            style if self.allows_styles and _ALLOWED_STYLE.fullmatch(style) else ""
            for style in parts[1::2]
        )
        self._stream.write(prefix[0] + "".join(parts))
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        """Write the concatenation of `lines` escaped."""
        self.write("".join(lines))


def install_escaping_streams() -> None:
    """Wrap `sys.stdout` and `sys.stderr` in `EscapingStream`, for the rest of the process."""
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            # Given an ASCII stream, click would write UTF-8 to its buffer, bypassing the proxy.
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            # The locale's encoding may lack a character of the text.
            stream.reconfigure(encoding="utf-8" if is_ascii else None, errors="backslashreplace")
            setattr(sys, name, EscapingStream(stream))
