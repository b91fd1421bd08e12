"""The `xentail eval` command."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.files import INPUT_FILE, OUTPUT_FILE, add_read_options
from xentail.cli.options import (
    add_judge_options,
    create_judge,
    json_option,
    labels_option,
    print_json,
)
from xentail.cli.terminal import sanitize_line
from xentail.errors import InputError
from xentail.formats import ReadOptions, get_output_format, read_pairs
from xentail.formats.encoding import get_display_name
from xentail.formats.validation import validate_output_path
from xentail.labels import LabelSet

if TYPE_CHECKING:
    from xentail.config import JudgeConfig
    from xentail.evaluation.scoring import SystemEvaluations

logger = logging.getLogger(__name__)


@click.command("eval")
@click.argument("file", type=INPUT_FILE)
@click.option("--by", metavar="COLUMN", multiple=True, help="Also score each value of a column.")
@click.option(
    "--compare",
    "overrides",
    metavar="OTHER",
    multiple=True,
    help="Compare with an engine, a trained model's file, or an option such as translator=none.",
)
@click.option("--report", "--html", "report", type=OUTPUT_FILE, help="Write an HTML report.")
@click.option("--predictions", type=OUTPUT_FILE, help="Write the verdicts in `batch` format.")
@click.option("--seed", type=click.IntRange(0), help="The bootstrap's seed.  [default: 12345]")
@json_option
@labels_option
@add_judge_options(exclude=("labels",))
@add_read_options()
def run_eval(
    file: Path,
    by: tuple[str, ...],
    overrides: tuple[str, ...],
    report: Path | None,
    predictions: Path | None,
    seed: int | None,
    as_json: bool,
    labels: str | None,
    config: JudgeConfig,
    read_options: ReadOptions,
) -> None:
    """Score the verdicts on FILE against its gold labels.

    FILE is scored in its own label set, or two-way with --labels 2. Invalid rows are excluded and
    listed, and the exit status is then 2.
    """
    from xentail.batch import build_output_record, write_output
    from xentail.evaluation import comparison
    from xentail.evaluation.metrics import SEED
    from xentail.evaluation.report import write_report
    from xentail.evaluation.scoring import scoring_labels

    configs = [config, comparison.apply_overrides(config, overrides)] if overrides else [config]
    model_paths = list(dict.fromkeys(config.model for config in configs if config.model))
    input_paths = file, read_options.label_file, *model_paths
    validate_output_path(report, *input_paths)
    validate_output_path(predictions, *input_paths, report)
    if predictions:
        get_output_format(predictions)  # rejects an unknown extension before the evaluation
    rows = list(read_pairs(file, read_options))
    label_set = LabelSet(scoring_labels(rows, labels))
    judges = [create_judge(replace(config, labels=label_set)) for config in configs]
    for model_path in model_paths:
        _warn_if_trained_on(model_path, file)
    systems = comparison.evaluate_systems(judges, rows, by=by, seed=SEED if seed is None else seed)
    if as_json:
        print_json(comparison.serialize_systems(systems))
    else:
        _print_systems(systems)
    if report:
        write_report(report, Path(get_display_name(file)).name, systems)
    if predictions:
        examples = next(iter(systems.values())).examples
        records = (build_output_record(example.row, example.verdict) for example in examples)
        write_output(records, predictions)
    errors = list(dict.fromkeys(error for system in systems.values() for error in system.errors))
    if errors:
        raise InputError(
            f"{len(errors):,} of {len(rows):,} rows could not be scored. The first is {errors[0]}"
        )


def _warn_if_trained_on(model_path: Path, data_path: Path) -> None:
    from xentail.formats.model_file import read_model
    from xentail.training.from_files import was_trained_on

    if was_trained_on(read_model(model_path), data_path):
        logger.warning(
            "%s was trained on %s, so this overestimates its accuracy", model_path, data_path
        )


def _print_systems(systems: SystemEvaluations) -> None:
    from xentail.cli.tables import print_table
    from xentail.evaluation import summary
    from xentail.evaluation.scoring import compare

    is_comparison = len(systems) > 1
    print_table(*summary.build_overview_table(systems))
    for name, evaluation in systems.items():
        if is_comparison:
            click.secho(f"== {sanitize_line(name)} ==\n", bold=True)
        print_table(*summary.build_label_table(evaluation.metrics))
        print_table(*summary.build_confusion_table(evaluation.metrics))
        for column, metrics_by_value in evaluation.groups.items():
            print_table(*summary.build_group_table(column, metrics_by_value))
        signature = "|".join(f"{key}:{value}" for key, value in evaluation.signature.items())
        click.echo(f"signature  {sanitize_line(signature)}")
        if is_comparison:
            click.echo()
    if is_comparison:
        for sentence in summary.describe_comparison(systems, compare(*systems.values())):
            click.echo(sanitize_line(sentence))
