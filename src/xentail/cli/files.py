"""Path types, and the options of the commands that read a file of pairs."""

import functools
from pathlib import Path
from typing import Any

import click

from xentail.cli.options import EXISTING_FILE, CommandDecorator, CommandFunction
from xentail.formats.columns import COLUMN_ALIASES, ReadOptions
from xentail.formats.encoding import resolve_codec
from xentail.formats.registry import FORMATS
from xentail.formats.validation import validate_read_options

INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def _parse_delimiter(ctx: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value in ("tab", r"\t"):
        return "\t"
    if value is not None and (len(value) != 1 or value in '"\r\n '):
        raise click.BadParameter("expected one character, or the word tab")
    return value


def _parse_list(
    ctx: click.Context, option: click.Parameter, value: str | None
) -> tuple[str, ...] | None:
    return tuple(value.split(",")) if value else None


def _validate_encoding(
    ctx: click.Context, option: click.Parameter, value: str | None
) -> str | None:
    if value is not None:
        resolve_codec(value)
    return value


encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    callback=_validate_encoding,
    help="The text encoding of the input files.  [default: detected]",
)

_COLUMN_HELP = {
    "text": "The text's column: a name, or with --no-header a number.  "
    "[default: text, premise, t...]",
    "hypothesis": "The hypothesis's column.  [default: hypothesis, claim, h...]",
    "label": "The gold label's column.  [default: gold_label, label, entailment...]",
    "id": "The id's column.  [default: id, pair_id, or the row's number]",
    "text_lang": "The column of the text's language.  [default: text_lang]",
    "hypothesis_lang": "The column of the hypothesis's language.  [default: hypothesis_lang]",
    "text_translation": "The column of the text in English.  [default: text_translation]",
    "hypothesis_translation": "The column of the hypothesis in English.  "
    "[default: hypothesis_translation]",
}

# Keyed by the field of `ReadOptions` that each one sets.
_READ_OPTIONS = {
    **{
        f"{role}_column": click.option(
            f"--{role.replace('_', '-')}-column", metavar="NAME", help=_COLUMN_HELP[role]
        )
        for role in COLUMN_ALIASES
    },
    "label_order": click.option(
        "--label-order",
        metavar="A,B,...",
        callback=_parse_list,
        help="The labels numbered 0, 1 and so on, or SPELLING=LABEL for each.",
    ),
    "label_file": click.option(
        "--label-file", type=EXISTING_FILE, help="A file with one gold label per line."
    ),
    "header": click.option(
        "--header/--no-header", default=None, help="Without a header, columns are numbered from 1."
    ),
    "each": click.option(
        "--each", metavar="NAME", help="Read each item of this list field as a row."
    ),
    "format": click.option(
        "--input-format",
        "format",
        type=click.Choice(list(FORMATS)),
        help="The input format.  [default: detected]",
    ),
    "encoding": encoding_option,
    "delimiter": click.option(
        "--delimiter",
        metavar="CHAR",
        callback=_parse_delimiter,
        help="The cell delimiter.  [default: detected]",
    ),
    "quotes": click.option(
        "--quotes/--no-quotes", default=None, help="Whether cells are quoted.  [default: detected]"
    ),
    "sheet": click.option(
        "--sheet", metavar="NAME", help="The worksheet.  [default: the first with the columns]"
    ),
}


def add_read_options(*path_parameters: str, gold: bool = True) -> CommandDecorator:
    """Return a decorator that adds the options of `ReadOptions`, passed as `read_options`.

    Args:
        *path_parameters: The command's parameters that hold input paths. The default is "file".
        gold: Whether the command reads gold labels. If not, the label options are omitted.
    """
    names = [name for name in _READ_OPTIONS if gold or not name.startswith("label_")]

    def decorate_command(function: CommandFunction) -> CommandFunction:
        @functools.wraps(function)
        def call_with_read_options(**arguments: Any) -> Any:
            fields = {name: value for name in names if (value := arguments.pop(name)) is not None}
            read_options = ReadOptions(**fields, gold=gold)
            paths: list[Path] = []
            for value in filter(None, (arguments[name] for name in path_parameters or ["file"])):
                paths += value if isinstance(value, tuple) else [value]
            validate_read_options(read_options, paths)
            return function(read_options=read_options, **arguments)

        decorated: CommandFunction = call_with_read_options
        for name in reversed(names):
            decorated = _READ_OPTIONS[name](decorated)
        return decorated

    return decorate_command
