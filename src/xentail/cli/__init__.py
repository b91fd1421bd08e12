"""The `xentail` command. Each module parses arguments, calls the library and prints the result."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from xentail import __version__
from xentail.cli.terminal import EscapingStream, install_escaping_streams
from xentail.errors import XentailError

# Command NAME is the click command `run_NAME` in the module `xentail.cli.NAME`.
COMMANDS = (
    "judge",
    "batch",
    "check",
    "diff",
    "translate",
    "eval",
    "train",
    "features",
    "corpus",
    "reproduce",
    "setup",
    "serve",
)
# These print colors. They pass input through `sanitize_line`, so that it cannot set a style.
STYLED_COMMANDS = ("judge", "check", "diff", "eval")
# A whole word in snake case. One that is quoted or part of a path is the user's own text.
_OPTION_NAME = re.compile(r"(?<= )[a-z]+(?:_[a-z]+)+(?=[,.;]?(?: |$))")


class CommandError(click.ClickException):
    """A failure that is reported as one line on standard error, with exit status 2.

    Args:
        message: The description of the failure.
        cause: The original exception, whose notes are appended to `message`.
    """

    exit_code = 2

    def __init__(self, message: str, cause: BaseException) -> None:
        for note in getattr(cause, "__notes__", ()):
            message = f"{message.removesuffix('.')}. {note}"
        super().__init__(message)


class LazyGroup(click.Group):
    """Imports a command's module on demand, and converts its exceptions to `CommandError`."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        """Run the program with control characters escaped in its output."""
        install_escaping_streams()  # before parsing, because usage errors quote arguments
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the command names in the order of the help text."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        """Import and return the command `name`, or return None if there is none."""
        if name not in COMMANDS:
            return None
        return getattr(import_module(f"xentail.cli.{name}"), f"run_{name}")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse `args`, converting errors from printing the help text."""
        with _convert_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the selected command, converting its errors."""
        with _convert_errors(ctx):
            return super().invoke(ctx)


def _replace_option_names(message: str, ctx: click.Context) -> str:
    """Replace the library's option names in `message`, such as label_order, with their flags."""
    command = main.get_command(ctx, ctx.invoked_subcommand or "") or main
    commands = [command, *getattr(command, "commands", {}).values()]
    flags = {flag for item in commands for parameter in item.params for flag in parameter.opts}

    def replace_name(match: re.Match[str]) -> str:
        flag = "--" + match[0].replace("_", "-")
        return flag if flag in flags else match[0]

    return _OPTION_NAME.sub(replace_name, message)


@contextmanager
def _convert_errors(ctx: click.Context) -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except XentailError as error:
        raise CommandError(_replace_option_names(str(error), ctx), error) from error
    except KeyboardInterrupt as error:
        raise CommandError("interrupted", error) from None
    except OSError as error:
        _discard_unwritable_output()
        if isinstance(error, BrokenPipeError):
            raise CommandError("the output was closed before the end", error) from error
        prefix = f"{error.filename}: " if error.filename else ""
        raise CommandError(f"{prefix}{error.strerror or error}", error) from error


def _discard_unwritable_output() -> None:
    """Prevent a second error message when Python flushes standard output at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(record.getMessage(), err=True)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="xentail")
def main() -> None:
    """Predict whether one text follows from another, in any pair of languages."""
    if isinstance(sys.stdout, EscapingStream):
        sys.stdout.allows_styles = click.get_current_context().invoked_subcommand in STYLED_COMMANDS
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # otherwise it logs each download retry
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logger = logging.getLogger("xentail")
    logger.handlers, logger.propagate = [_StderrHandler()], False
    logger.setLevel(logging.INFO)
