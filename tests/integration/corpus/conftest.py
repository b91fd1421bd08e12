import os
import pty
import select
import subprocess
import sys
import termios
import time

import pyte
import pytest

from tests.unit.corpus.conftest import corpus_file as corpus_file
from tests.unit.corpus.conftest import create_sheet as create_sheet
from tests.unit.corpus.conftest import rows as rows
from tests.unit.corpus.conftest import write_sheet_file as write_sheet_file


class Terminal:
    """Runs xentail in a pseudo-terminal, and emulates the screen."""

    def __init__(self, arguments, working_directory, size):
        self._master_fd, slave_fd = pty.openpty()
        termios.tcsetwinsize(slave_fd, size)
        self.screen = pyte.Screen(size[1], size[0])
        self._stream = pyte.ByteStream(self.screen)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "xentail", *map(str, arguments)],
            stdin=slave_fd,
            stdout=slave_fd,
            stderr=slave_fd,
            cwd=working_directory,
            env=os.environ | {"TERM": "xterm"},
            start_new_session=True,
        )
        os.close(slave_fd)

    @property
    def text(self):
        return " ".join(" ".join(self.screen.display).split())

    def send_keys(self, keys, expected_text):
        os.write(self._master_fd, keys.encode())
        return self.wait_for_text(expected_text)

    def wait_for_text(self, text):
        deadline = time.monotonic() + 120
        while text not in self.text:
            assert time.monotonic() < deadline, self.text
            if select.select([self._master_fd], [], [], 1)[0]:
                try:
                    self._stream.feed(os.read(self._master_fd, 65536))
                except OSError:
                    pytest.fail(f"the process exited before showing {text!r}: {self.text}")
        return self

    def close_terminal(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master_fd)


@pytest.fixture
def start_terminal(tmp_path):
    terminals = []

    def open_terminal(*arguments, size=(24, 100)):
        terminals.append(Terminal(arguments, tmp_path, size))
        return terminals[-1]

    yield open_terminal
    for terminal in terminals:
        terminal.close_terminal()
