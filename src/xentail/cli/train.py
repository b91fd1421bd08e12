"""The `xentail train` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xentail.classifiers import CLASSIFIERS
from xentail.cli.files import INPUT_FILE, OUTPUT_FILE, add_read_options
from xentail.cli.options import add_judge_options, json_option, print_json, seed_option
from xentail.formats import ReadOptions
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@click.command("train")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=INPUT_FILE)
@click.option("-o", "--output", required=True, type=OUTPUT_FILE, help="The model file to write.")
@click.option(
    "--labels",
    type=click.Choice(["3", "2"]),
    help="The label set.  [default: 3 if every file is three-way]",
)
@click.option(
    "--classifier",
    type=click.Choice(CLASSIFIERS, case_sensitive=False),
    help="A baseline's classifier.  [default: svm for wordnet, bayes for lexical]",
)
@click.option(
    "--folds", type=click.IntRange(0, 1000), help="Cross-validation folds, or 0.  [default: 10]"
)
@seed_option
@add_judge_options(exclude=("labels", "min_confidence", "model", "nli_model"))
@add_read_options("files")
@json_option
def run_train(
    files: tuple[Path, ...],
    output: Path,
    config: JudgeConfig,
    read_options: ReadOptions,
    as_json: bool,
    **training_options: Any,
) -> None:
    """Train an engine on labeled pairs, or on the output of `xentail features`.

    Several files are concatenated. Use the model in any command with --model.
    """
    from xentail.formats.model_file import write_model
    from xentail.training.from_files import train

    validate_output_path(output, *files, read_options.label_file)
    model = train(files, read_options=read_options, config=config, **training_options)
    write_model(output, model)
    provenance = model.provenance
    if as_json:
        print_json(
            {"model": str(output), "engine": model.engine, "labels": model.labels, **provenance}
        )
        return
    description = " ".join(filter(None, [model.engine, model.parameters.get("classifier")]))
    click.echo(f"Wrote {output}: {description}, {len(model.labels)}-way")
    if cross_validation := provenance.get("cross_validation"):
        line = "{folds}-fold cross-validation: accuracy {accuracy:.1%}".format_map(cross_validation)
        if interval := cross_validation.get("interval"):
            line += " (95% interval {:.1%} to {:.1%})".format(*interval)
        click.echo(line)
    labels_argument = " --labels 2" if len(model.labels) == 2 else ""
    click.echo(f"Use it with: --model {output}{labels_argument}")
