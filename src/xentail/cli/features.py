"""The `xentail features` command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.files import INPUT_FILE, OUTPUT_FILE, add_read_options
from xentail.cli.options import add_judge_options, create_judge
from xentail.engines.registry import get_feature_engine_specs
from xentail.formats import ReadOptions, get_output_format
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@click.command("features")
@click.argument("file", type=INPUT_FILE)
@click.option(
    "--engine",
    required=True,
    type=click.Choice([spec.name for spec in get_feature_engine_specs()], case_sensitive=False),
    help="The baseline engine whose features to extract.",
)
@click.option(
    "-o", "--output", required=True, type=OUTPUT_FILE, help="An .arff, .csv or other table file."
)
@click.option("--labels", type=click.Choice(["3", "2"]), help="The label set.  [default: FILE's]")
@add_judge_options("translator", "text_lang", "hypothesis_lang", "threads", "device", "cache")
@add_read_options()
def run_features(
    file: Path,
    engine: str,
    output: Path,
    labels: str | None,
    config: JudgeConfig,
    read_options: ReadOptions,
) -> None:
    """Export a baseline engine's features of each pair, for WEKA or `xentail train`."""
    from xentail.training.feature_files import write_features
    from xentail.training.table import extract_features_from_file

    validate_output_path(output, file, read_options.label_file)
    get_output_format(output)  # rejects an unknown extension before the extraction
    judge = create_judge(replace(config, engine=engine))
    table = extract_features_from_file(file, judge, labels=labels, read_options=read_options)
    write_features(table, output)
    click.echo(f"Wrote {len(table.names)} features of {len(table):,} pairs to {output}", err=True)
