"""Reports that compare reproduced metrics with published ones."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO
from typing import Any

import rich.console
import rich.table

LINE_WIDTH = 100
_UNLIMITED_WIDTH = 10_000  # Cells are never wrapped or truncated.


@dataclass(frozen=True)
class Metric:
    """A reproduced value, the published value if any, and the format specification of both."""

    reproduced: float
    published: float | None = None
    format_spec: str = ".2f"

    def __str__(self) -> str:
        suffix = "" if self.published is None else f" ({self.published:{self.format_spec}})"
        return f"{self.reproduced:{self.format_spec}}{suffix}"


@dataclass(frozen=True)
class Table:
    """A table of metrics by row name and column name. A row may omit columns."""

    name: str
    title: str
    rows: dict[str, dict[str, Metric]]

    def format_lines(self) -> list[str]:
        """Return the caption and the aligned rows as lines of plain text."""
        columns = list(dict.fromkeys(column for row in self.rows.values() for column in row))
        table = rich.table.Table("", *columns, box=None, pad_edge=False)
        for name, row in self.rows.items():
            table.add_row(name, *(str(row.get(column, "-")) for column in columns))
        buffer = StringIO()
        rich.console.Console(
            file=buffer,
            width=_UNLIMITED_WIDTH,
            color_system=None,
            markup=False,
            emoji=False,
            force_jupyter=False,
        ).print(table)
        caption = _wrap_paragraphs([f"{self.name}. {self.title}"], "")
        return [*caption, *map(str.rstrip, buffer.getvalue().splitlines())]

    def to_dict(self) -> dict[str, Any]:
        """Return the table in its JSON format."""
        rows = {
            name: {
                column: {"ours": metric.reproduced, "published": metric.published}
                for column, metric in row.items()
            }
            for name, row in self.rows.items()
        }
        return {"name": self.name, "title": self.title, "rows": rows}


@dataclass(frozen=True)
class ReproductionReport:
    """The result of a reproduction.

    Attributes:
        paper: The paper's citation.
        substitutions: How this run differs from the paper's setup.
        tables: The results.
        findings: The conclusions.
        signature: The versions and options of each engine.
    """

    paper: str
    substitutions: list[str]
    tables: list[Table]
    findings: list[str]
    signature: dict[str, dict[str, str]]

    def to_dict(self) -> dict[str, Any]:
        """Return the report in its JSON format."""
        return {
            "paper": self.paper,
            "substitutions": self.substitutions,
            "tables": [table.to_dict() for table in self.tables],
            "findings": self.findings,
            "signature": self.signature,
        }

    def __str__(self) -> str:
        signatures = [
            "|".join(f"{name}:{value}" for name, value in parts.items())
            for parts in self.signature.values()
        ]
        sections = [
            [self.paper, "Published values are in parentheses."],
            ["Differences from the paper", *_wrap_paragraphs(self.substitutions, "- ")],
            *(table.format_lines() for table in self.tables),
            ["Findings", *_wrap_paragraphs(self.findings, "- ")],
            ["Signatures", *signatures],
        ]
        return "\n\n".join("\n".join(lines) for lines in sections)


def _wrap_paragraphs(paragraphs: Sequence[str], bullet: str) -> list[str]:
    wrapper = textwrap.TextWrapper(LINE_WIDTH, bullet, " " * len(bullet), break_on_hyphens=False)
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]
