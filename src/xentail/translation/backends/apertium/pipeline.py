"""Persistent Apertium subprocesses in null-flush mode, where a NUL ends each sentence."""

import os
import re
import select
import shlex
import signal
import subprocess
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import batched, groupby
from pathlib import Path
from tempfile import NamedTemporaryFile

from xentail.errors import TranslationError
from xentail.translation.backends.apertium.tagger import TaggerModel

READ_TIMEOUT_SECONDS = 60
# Sentences move between stages in batches, to reduce context switches.
BATCH_SIZE = 64

type Command = Sequence[str]
type Batch = Sequence[bytes]

_NEW_CLASS_WARNING = re.compile(rb"New ambiguity class: \{(.*)\}")


class Pipeline:
    """A chain of commands whose output for a sentence does not depend on earlier sentences."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._stages: list[_Stage] = []
        for is_tagger, command_group in groupby(
            commands, lambda command: command[0].endswith("apertium-tagger")
        ):
            stage_commands = list(command_group)
            self._stages += (
                map(_TaggerStage, stage_commands) if is_tagger else [_Stage(stage_commands)]
            )

    def process_sentences(self, sentences: Sequence[bytes]) -> list[bytes]:
        """Return the output of the last command for each sentence.

        Raises:
            TranslationError: If a process exits, or is idle for `READ_TIMEOUT_SECONDS`.
        """
        batches: deque[Batch] = deque(batched(sentences, BATCH_SIZE, strict=False))
        queues = [batches, *(deque() for _ in self._stages)]
        outputs: list[bytes] = []
        try:
            while len(outputs) < len(sentences):
                poller = select.poll()
                for stage, queue in zip(self._stages, queues, strict=False):
                    stage.send_batches(queue, poller)
                events = dict(poller.poll(READ_TIMEOUT_SECONDS * 1000))
                if not events:
                    raise TranslationError(f"Apertium timed out after {READ_TIMEOUT_SECONDS} s")
                for stage, queue in zip(self._stages, queues[1:], strict=True):
                    queue += stage.receive_batches(events)
                while queues[-1]:
                    outputs += queues[-1].popleft()
        except BaseException:
            self.stop_processes()  # buffered output must not reach the next caller
            raise
        return outputs

    def stop_processes(self) -> None:
        """Kill the subprocesses. The next `process_sentences` call restarts them."""
        for stage in self._stages:
            stage.stop_processes()


class _Stage:
    """Piped commands with non-blocking I/O, so that a full pipe cannot cause a deadlock."""

    _output_buffer: bytes
    _pending_outputs: list[bytes]
    _stderr_buffer: bytes

    def __init__(self, commands: Sequence[Command]) -> None:
        self._commands = commands
        self._owner_pid: int | None = None
        self._pending_batches: deque[Batch] = deque()
        self._finalizer: Callable[[], object] = lambda: None

    def stop_processes(self) -> None:
        self._finalizer()
        self._owner_pid = None
        self._pending_batches.clear()

    def send_batches(self, queue: deque[Batch], poller: select.poll) -> None:
        if self._owner_pid != os.getpid():  # a forked process must not share its parent's pipes
            self._start_processes()
        while batch := self._take_batch(queue):
            self._pending_batches.append(batch)
            self._input_buffer += b"\0".join(batch) + b"\0"
        if self._input_buffer:
            with suppress(BlockingIOError, BrokenPipeError):  # the next read reports an exit
                del self._input_buffer[: os.write(self._stdin_fd, self._input_buffer)]
        if self._input_buffer:
            poller.register(self._stdin_fd, select.POLLOUT)
        poller.register(self._stdout_fd, select.POLLIN)
        poller.register(self._stderr_fd, select.POLLIN)

    def receive_batches(self, events: dict[int, int]) -> list[Batch]:
        if self._stderr_fd in events:
            self._read_stderr()
        if self._stdout_fd not in events:
            return []
        data = os.read(self._stdout_fd, 1 << 16)
        *outputs, self._output_buffer = (self._output_buffer + data).split(b"\0")
        self._pending_outputs += outputs
        # An empty output is an error too, because the programs write extra NULs on exit.
        if not data or not self._pending_batches or not all(outputs):
            raise self._create_exit_error()
        batches: list[Batch] = []
        while self._pending_batches and len(self._pending_outputs) >= (
            size := len(self._pending_batches[0])
        ):
            self._read_stderr()
            batch_outputs, self._pending_outputs = (
                self._pending_outputs[:size],
                self._pending_outputs[size:],
            )
            warnings, self._stderr_buffer = self._stderr_buffer, b""
            if self._accept_batch(self._pending_batches.popleft(), warnings):
                batches.append(batch_outputs)
        return batches

    def _take_batch(self, queue: deque[Batch]) -> Batch | None:
        return queue.popleft() if queue else None

    def _accept_batch(self, batch: Batch, warnings: bytes) -> bool:
        return True

    def _read_stderr(self) -> None:
        with suppress(BlockingIOError):
            while data := os.read(self._stderr_fd, 1 << 16):
                self._stderr_buffer += data

    def _create_exit_error(self) -> TranslationError:
        self._read_stderr()
        message = (
            self._stderr_buffer.decode(errors="replace").strip().rpartition("\n")[2]
            or "no error output"
        )
        names = ", ".join(dict.fromkeys(Path(command[0]).name for command in self._commands))
        return TranslationError(f"one of Apertium's stages ({names}) exited: {message}")

    def _start_processes(self) -> None:
        first_command, *other_commands = self._commands
        process = subprocess.Popen(
            ["/bin/sh", "-c", " | ".join(map(shlex.join, self._commands))]
            if other_commands
            else first_command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            process_group=0,
        )
        assert process.stdin and process.stdout and process.stderr
        self._stdin_fd = process.stdin.fileno()
        self._stdout_fd, self._stderr_fd = process.stdout.fileno(), process.stderr.fileno()
        os.set_blocking(self._stdin_fd, False)
        os.set_blocking(self._stderr_fd, False)
        self._input_buffer, self._output_buffer, self._stderr_buffer = bytearray(), b"", b""
        self._pending_outputs = []
        self._owner_pid = os.getpid()
        self._finalizer = weakref.finalize(self, _kill_process_group, process, self._owner_pid)


def _kill_process_group(process: subprocess.Popen[bytes], owner_pid: int) -> None:
    if owner_pid == os.getpid():
        with process, suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


class _TaggerStage(_Stage):
    """The tagger, the only stage that keeps state between sentences (see `TaggerModel`).

    It processes one batch at a time, so that each warning can be attributed to its batch.
    """

    def __init__(self, command: Command) -> None:
        # With -d, the tagger warns about each unknown ambiguity class.
        self._command = [command[0], "-d", *command[1:-1]]
        self._model_path = Path(command[-1])
        self._retry_queue: deque[Batch] = deque()
        super().__init__([[*self._command, command[-1]]])

    def stop_processes(self) -> None:
        super().stop_processes()
        self._retry_queue.clear()

    def _take_batch(self, queue: deque[Batch]) -> Batch | None:
        return None if self._pending_batches else super()._take_batch(self._retry_queue or queue)

    def _accept_batch(self, batch: Batch, warnings: bytes) -> bool:
        classes = [
            set(names.decode().split(",")) for names in set(_NEW_CLASS_WARNING.findall(warnings))
        ]
        if not classes:
            return True
        if not self._model:  # not an HMM model, so retry each sentence in a new process
            super().stop_processes()
            if len(batch) > 1:
                self._retry_queue += ([sentence] for sentence in batch)
            return len(batch) == 1
        if not sum(map(self._model.add_class, classes)):
            return True
        super().stop_processes()
        self._extended_model_file = NamedTemporaryFile(suffix=".prob")  # noqa: SIM115  (lives with the tagger)
        self._extended_model_file.write(self._model.to_bytes())
        self._extended_model_file.flush()
        self._commands = [[*self._command, self._extended_model_file.name]]
        self._retry_queue.append(batch)
        return False

    @cached_property
    def _model(self) -> TaggerModel | None:
        try:
            return TaggerModel(self._model_path.read_bytes())
        except ValueError:
            return None
