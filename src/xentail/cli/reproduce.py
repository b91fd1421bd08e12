"""The `xentail reproduce` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from xentail.cli.options import (
    EXISTING_FILE,
    CommandFunction,
    add_judge_options,
    json_option,
    print_json,
    seed_option,
)

if TYPE_CHECKING:
    from xentail.config import JudgeConfig
    from xentail.reproduce.report import ReproductionReport


def _resolve_data_directory(
    ctx: click.Context, option: click.Parameter, directory: Path | None
) -> Path:
    from xentail.reproduce.corpora import get_default_data_directory

    return directory or get_default_data_directory()


data_option = click.option(
    "--data",
    metavar="DIRECTORY",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_resolve_data_directory,
    help="Contains a directory for each corpus.  [default: corpora in the cache directory]",
)


def _add_experiment_options(function: CommandFunction) -> CommandFunction:
    config_options = add_judge_options("translator", "precision", "threads", "device", "cache")
    return data_option(config_options(seed_option(json_option(function))))


@click.group("reproduce")
def run_reproduce() -> None:
    """Rerun a paper's experiments, and compare with its published results."""


@run_reproduce.command("castillo")
@_add_experiment_options
@click.option("--dev", type=EXISTING_FILE, help="RTE-3 dev with Spanish hypotheses, by id.")
@click.option("--test", type=EXISTING_FILE, help="RTE-3 test with Spanish hypotheses, by id.")
@click.option(
    "--dev-grades", type=EXISTING_FILE, multiple=True, help="A grade sheet of --dev. Repeatable."
)
@click.option(
    "--test-grades", type=EXISTING_FILE, multiple=True, help="A grade sheet of --test. Repeatable."
)
def run_castillo(
    data: Path,
    config: JudgeConfig,
    seed: int,
    as_json: bool,
    dev: Path | None,
    test: Path | None,
    dev_grades: tuple[Path, ...],
    test_grades: tuple[Path, ...],
) -> None:
    """Castillo and Cardenas's Tables II and III: WordNet features, English and Spanish."""
    from xentail.reproduce.castillo import run_experiments
    from xentail.reproduce.castillo_datasets import SplitInputs

    splits = {"dev": SplitInputs(dev, dev_grades), "test": SplitInputs(test, test_grades)}
    _print_report(run_experiments(data, seed=seed, **splits, config=config), as_json)


@run_reproduce.command("pakray")
@_add_experiment_options
@click.option("--dev", type=EXISTING_FILE, help="EVALITA's development file.")
@click.option("--test", type=EXISTING_FILE, help="EVALITA's test file, with its gold labels.")
def run_pakray(
    data: Path,
    config: JudgeConfig,
    seed: int,
    as_json: bool,
    dev: Path | None,
    test: Path | None,
) -> None:
    """Pakray et al.'s Tables 1 to 4: lexical features, Italian."""
    from xentail.reproduce.pakray import run_experiments

    _print_report(run_experiments(data, dev=dev, test=test, seed=seed, config=config), as_json)


@run_reproduce.command("download")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@data_option
def download_corpora(names: tuple[str, ...], data: Path) -> None:
    """Download openly licensed corpora and verify their SHA-256. Without NAME, list them."""
    from xentail.reproduce.corpora import get_corpus, load_catalog

    for corpus in [get_corpus(name) for name in names]:
        corpus.download_files(data)
    if not names:
        for corpus in load_catalog().values():
            terms = corpus.license or f"no stated license, see {corpus.page}"
            status = " (downloaded)" if corpus.is_downloaded(data) else ""
            click.echo(f"{corpus.name:<10} {corpus.title}{status}. {corpus.credit}; {terms}")


def _print_report(report: ReproductionReport, as_json: bool) -> None:
    if as_json:
        print_json(report.to_dict())
    else:
        click.echo(str(report))
