"""The `xentail corpus` group, and its commands that transform files of pairs."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from xentail.cli.corpus_grades import run_agreement, run_grade, sheet_encoding_option
from xentail.cli.files import INPUT_FILE, OUTPUT_FILE, add_read_options
from xentail.cli.options import EXISTING_FILE, add_judge_options, create_translation_service
from xentail.corpus.grades import AGGREGATION_RULES, GRADE_SUBSETS, GRADES, MODEL_LABELLED
from xentail.errors import InputError
from xentail.formats import (
    ReadOptions,
    Row,
    get_output_format,
    read_pairs,
    validate_rows,
    write_pairs,
)
from xentail.formats.validation import validate_output_path

if TYPE_CHECKING:
    from xentail.config import JudgeConfig

logger = logging.getLogger(__name__)


def _validate_output(path: Path, *input_paths: Path | None) -> None:
    """Fail before the job starts, as it may be slow or use a paid service."""
    get_output_format(path)
    if str(path) != "-":
        validate_output_path(path, *input_paths)


output_option = click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    default="-",
    help="The extension selects the format: .xml, .jsonl, .json, .csv, .tsv or .xlsx.  "
    "[default: JSON Lines on standard output]",
)
translation_options = add_judge_options(
    "translator", "text_lang", "hypothesis_lang", "threads", "device", "cache"
)


class _WorkflowOrderGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return ["translate", "grade", "agreement", "filter", "expand", "merge"]


@click.group("corpus", cls=_WorkflowOrderGroup, commands=[run_grade, run_agreement])
def run_corpus() -> None:
    """Build a cross-lingual corpus: translate, grade, filter, expand."""


@run_corpus.command("translate")
@click.argument("file", type=INPUT_FILE)
@click.option("--to", metavar="CODE", required=True, help="The language to translate into.")
@click.option(
    "--side",
    type=click.Choice(["hypothesis", "text", "both"]),
    default="hypothesis",
    show_default=True,
    help="The side of each pair to translate.",
)
@output_option
@translation_options
@add_read_options()
def run_translate(
    file: Path, to: str, side: str, output: Path, config: JudgeConfig, read_options: ReadOptions
) -> None:
    """Translate one side of each pair, or both, keeping the original."""
    from xentail.corpus import translating
    from xentail.corpus.sides import SIDES

    _validate_output(output, file, read_options.label_file)
    service, languages = create_translation_service(config), _get_language_options(config)
    sides = SIDES if side == "both" else [side]
    _write_rows(
        translating.translate(
            _read_rows(file, read_options), to, service, sides=sides, **languages
        ),
        output,
    )


@run_corpus.command("filter")
@click.argument("file", type=INPUT_FILE)
@click.argument("sheets", metavar="SHEET...", type=EXISTING_FILE, nargs=-1, required=True)
@click.option(
    "--keep",
    type=click.Choice(list(GRADE_SUBSETS), case_sensitive=False),
    default="good",
    show_default=True,
    help="The subset of grades to keep.",
)
@click.option(
    "--rule",
    type=click.Choice(AGGREGATION_RULES),
    default="majority",
    show_default=True,
    help="The rule that aggregates several graders' grades.",
)
@click.option(
    "--settled", "adjudicated_path", type=EXISTING_FILE, help="The sheet of adjudicated grades."
)
@click.option("--corrections/--no-corrections", default=True, help="Use the corrected texts.")
@sheet_encoding_option
@output_option
@add_read_options()
def run_filter(
    file: Path,
    sheets: tuple[Path, ...],
    keep: str,
    rule: str,
    adjudicated_path: Path | None,
    corrections: bool,
    sheet_encoding: str | None,
    output: Path,
    read_options: ReadOptions,
) -> None:
    """Keep the pairs whose translation grades are in the --keep subset."""
    from xentail.corpus.annotation_sheets import get_annotation_items, read_sheet, read_sheets
    from xentail.corpus.filtering import apply_grades, get_grade, is_model_labelled, select

    _validate_output(output, file, read_options.label_file, *sheets, adjudicated_path)
    sheet_encoding = sheet_encoding or read_options.encoding
    graded_rows = apply_grades(
        _read_rows(file, read_options),
        read_sheets(sheets, sheet_encoding),
        rule=rule,
        adjudicated_sheet=read_sheet(adjudicated_path, encoding=sheet_encoding)
        if adjudicated_path
        else None,
        corrections=corrections,
    )
    counts = Counter(get_grade(row) for row in graded_rows if get_annotation_items(row))
    summary = ", ".join(
        f"{counts[grade]:,} {grade or 'without a grade'}" for grade in (*GRADES, None)
    )
    model_grade_count = sum(map(is_model_labelled, graded_rows))
    logger.info(
        summary
        + (f"; {model_grade_count:,} grades are {MODEL_LABELLED}" if model_grade_count else "")
    )
    selected_rows = select(graded_rows, keep)
    if not selected_rows:
        raise InputError(f"No pair is in the {keep} set, so nothing was written.")
    _write_rows(selected_rows, output)


@run_corpus.command("expand")
@click.argument("file", type=INPUT_FILE)
@click.option(
    "--via",
    metavar="CODE",
    required=True,
    multiple=True,
    help="The pivot language. Repeat it for more variants.",
)
@output_option
@translation_options
@add_read_options()
def run_expand(
    file: Path, via: tuple[str, ...], output: Path, config: JudgeConfig, read_options: ReadOptions
) -> None:
    """Augment a corpus with round-trip translations of its pairs."""
    from xentail.corpus import expanding

    _validate_output(output, file, read_options.label_file)
    service, languages = create_translation_service(config), _get_language_options(config)
    rows = _read_rows(file, read_options)
    expanded_rows = expanding.expand(rows, via, service, **languages)
    logger.info(f"{len(rows):,} pairs became {len(expanded_rows):,}")
    _write_rows(expanded_rows, output)


@run_corpus.command("merge")
@click.argument("files", metavar="[FILE]...", type=INPUT_FILE, nargs=-1)
@click.option("--text-from", type=INPUT_FILE, help="Mix by id: the source of the texts.")
@click.option("--hypothesis-from", type=INPUT_FILE, help="The source of the hypotheses.")
@click.option(
    "--label-from", type=INPUT_FILE, help="The source of the labels.  [default: --text-from]"
)
@click.option("--labels", type=click.Choice(["2"]), help="Convert the labels to two-way.")
@output_option
@add_read_options("files", "text_from", "hypothesis_from", "label_from")
def run_merge(
    files: tuple[Path, ...],
    text_from: Path | None,
    hypothesis_from: Path | None,
    label_from: Path | None,
    labels: str | None,
    output: Path,
    read_options: ReadOptions,
) -> None:
    """Concatenate corpora, convert their labels to two-way, or mix their versions."""
    from xentail.corpus.merging import mix, two_way, union

    _validate_output(
        output, *files, text_from, hypothesis_from, label_from, read_options.label_file
    )

    def read_corpus(path: Path) -> list[Row]:
        rows = _read_rows(path, read_options)
        return two_way(rows) if labels else rows

    if text_from and hypothesis_from and not files:
        rows = mix(
            read_corpus(text_from),
            read_corpus(hypothesis_from),
            read_corpus(label_from) if label_from else None,
        )
    elif files and not (text_from or hypothesis_from or label_from):
        has_unique_stems = len({path.stem for path in files}) == len(files)
        rows = union(
            {path.stem if has_unique_stems else str(path): read_corpus(path) for path in files}
        )
    else:
        raise click.UsageError(
            "Specify files to concatenate, or both --text-from and --hypothesis-from."
        )
    _write_rows(rows, output)


def _get_language_options(config: JudgeConfig) -> dict[str, Any]:
    return {"text_lang": config.text_lang, "hypothesis_lang": config.hypothesis_lang}


def _read_rows(path: Path, read_options: ReadOptions) -> list[Row]:
    if not (rows := validate_rows(read_pairs(path, read_options))):
        raise InputError(f"{path} has no pairs")
    return rows


def _write_rows(rows: Sequence[Row], path: Path) -> None:
    if str(path) == "-":
        with TemporaryDirectory() as directory:
            write_pairs(rows, temporary_path := Path(directory, "pairs.jsonl"))
            click.echo(temporary_path.read_bytes(), nl=False)
        return
    write_pairs(rows, path)
    logger.info(f"Wrote {len(rows):,} pairs to {path}")
