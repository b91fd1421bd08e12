"""Rendering of self-contained HTML pages from auto-escaped templates."""

from pathlib import Path
from typing import Any

from xentail.formats.encoding import open_output
from xentail.resources.storage import write_atomically


def render_page(template: Path, **values: Any) -> str:
    """Render a page whose content security policy forbids scripts and external resources.

    Args:
        template: A Jinja template that extends "page.html". It defines the blocks `title` and
            `body`, and optionally `style`.
        **values: The template's variables.
    """
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = "{:.1%}".format
    return environment.get_template(template.name).render(values)


def write_page(path: Path, template: Path, **values: Any) -> None:
    """Write the result of `render_page` to `path` atomically."""
    with write_atomically(path) as temporary_path, open_output(temporary_path) as file:
        file.write(render_page(template, **values))
