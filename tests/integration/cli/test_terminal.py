import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
NAME = "a\x1b]0;title\x07\x1b[31m\x1b[2J\x9b2J\rb"


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize(
    "arguments",
    [["judge", "a", "b", NAME], ["translate", "--file", NAME], ["batch", "-o", f"{NAME}/out.csv"]],
    ids=["usage-error", "input-name", "output-name"],
)
def test_command_writes_no_escape_to_terminal(tmp_path, arguments, encoding):
    primary, secondary = pty.openpty()
    result = subprocess.run(
        [sys.executable, "-m", "xentail", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=secondary,
        stderr=secondary,
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": encoding},
    )
    os.close(secondary)
    output = b""
    with suppress(OSError):  # Linux signals the end with EIO
        while chunk := os.read(primary, 4096):
            output += chunk
    os.close(primary)
    message = output.decode().replace("\r\n", "\n")
    assert result.returncode == 2
    assert r"a\x1b]0;title\x07" in message
    assert not CONTROL_CHARACTER.search(message)
