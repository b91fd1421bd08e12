"""Plain-text tables."""

from collections.abc import Sequence

import click
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from xentail.cli.terminal import sanitize_line

# Wider than any terminal, so that no cell is truncated and piped output has one line per row.
_CONSOLE_WIDTH = 100_000


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table and a blank line. All columns but the first are right-aligned."""
    columns = (Column(justify="right" if index else "left") for index in range(len(header)))
    table = Table(*columns, box=None, show_header=False, padding=(0, 3, 0, 0), pad_edge=False)
    for row in header, *rows:
        table.add_row(*(Text(sanitize_line(cell)) for cell in row))  # Text disables markup
    console = Console(width=_CONSOLE_WIDTH)
    for index, segments in enumerate(console.render_lines(table, pad=False)):
        click.secho("".join(segment.text for segment in segments).rstrip(), bold=index == 0)
    click.echo()
