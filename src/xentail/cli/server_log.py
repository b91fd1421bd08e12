"""The log of `xentail serve`, which contains no string from a request.

Any library may quote its input: in a log record, a warning, a traceback, or a direct write to a
file descriptor. So the log is an allowlist. Only the records of the server package and of the
model-loading thread keep their messages, as does the warning that a translator is missing.
Standard output and standard error are discarded.
"""

import faulthandler
import logging
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from xentail.cli.terminal import escape_control_characters
from xentail.server.settings import LOADER_THREAD_NAME

_STDOUT, _STDERR = 1, 2


class RedactingFormatter(logging.Formatter):
    """Reduces an untrusted record to its level, its source location and its stack frames."""

    def format(self, record: logging.LogRecord) -> str:
        """Return the message if `record` is trusted, and otherwise its redacted form."""
        if _is_trusted(record):
            return escape_control_characters(record.getMessage())
        entry = (
            f"{record.levelname} in {record.funcName} ({record.pathname}:{record.lineno}). "
            "The message is omitted because it may quote a request"
        )
        if record.exc_info and (error := record.exc_info[1]):
            frames = "".join(traceback.format_tb(error.__traceback__))
            entry += f"\n{type(error).__name__} at:\n{frames}"
        return entry


def _is_trusted(record: logging.LogRecord) -> bool:
    return (
        record.name.startswith("xentail.server.")
        or record.threadName == LOADER_THREAD_NAME
        # This warning contains only validated language codes, their names and a setup hint.
        or (record.name == "xentail.pipeline" and str(record.msg).startswith("No translator"))
    )


@contextmanager
def redact_log() -> Iterator[Callable[[], None]]:
    """Send all log records through `RedactingFormatter` for the duration of the block.

    Yields:
        An idempotent function that discards all other output until the block ends. Call it before
        reading from a client. Until then, download progress bars are visible.
    """
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(RedactingFormatter())
    handler.addFilter(lambda record: record.levelno >= logging.WARNING or _is_trusted(record))
    with ExitStack() as stack:
        for logger in logging.getLogger(), logging.getLogger("xentail"):
            stack.callback(setattr, logger, "handlers", logger.handlers)
            logger.handlers = [handler]

        @cache
        def discard_other_output() -> None:
            stream = stack.enter_context(os.fdopen(os.dup(_STDERR), "w", errors="backslashreplace"))
            stack.callback(handler.setStream, handler.setStream(stream))
            faulthandler.enable(stream)  # a native crash still logs its Python stack frames
            stack.callback(faulthandler.disable)
            stack.enter_context(_discard_writes(_STDOUT))
            stack.enter_context(_discard_writes(_STDERR))
            stack.callback(sys.stdout.flush)
            stack.callback(sys.stderr.flush)

        yield discard_other_output


@contextmanager
def _discard_writes(descriptor: int) -> Iterator[None]:
    original, null_device = os.dup(descriptor), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null_device, descriptor)
    os.close(null_device)
    try:
        yield
    finally:
        os.dup2(original, descriptor)
        os.close(original)
