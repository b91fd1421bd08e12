import io
import re

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.cli.terminal import EscapingStream

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def write_escaped(text, allows_styles=False):
    output = io.StringIO()
    stream = EscapingStream(output)
    stream.allows_styles = allows_styles
    stream.write(text)
    return output.getvalue()


@given(st.lists(st.sampled_from(["\x1b", "[", "31m", "A", "\r", "\x9b"]) | st.text()).map("".join))
def test_stream_writes_no_control_character_for_any_message(text):
    assert not CONTROL_CHARACTER.search(write_escaped(f"Error: {text}"))


@pytest.mark.parametrize("text", ["\r 50%|##  |", "\x1b[A\x1b[A", "猫\tمی\u200cرود\n"])
def test_stream_preserves_progress_bars_and_plain_text(text):
    assert write_escaped(text) == text


def test_stream_preserves_only_visible_styles_when_allowed():
    styled = click.style("entailment", fg="green", bold=True, underline=True)
    assert write_escaped(f"\x1b[8m{styled}", allows_styles=True) == styled
    assert write_escaped(styled) == "entailment"
