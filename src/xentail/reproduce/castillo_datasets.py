"""The training and test sets of Castillo and Cardenas, built with the corpus tools."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from xentail.corpus.annotation_sheets import read_sheets
from xentail.corpus.expanding import expand
from xentail.corpus.filtering import apply_grades, is_model_labelled, select
from xentail.corpus.grades import MODEL_LABELLED, AnnotationSheet
from xentail.corpus.merging import mix
from xentail.corpus.proposing import propose
from xentail.corpus.sides import SIDES, get_side_text, with_text
from xentail.corpus.translating import translate
from xentail.errors import InputError
from xentail.formats import Row, convert_label, infer_label_set, read_pairs
from xentail.judge import Judge
from xentail.labels import THREE_WAY_LABELS
from xentail.reproduce.corpora import get_corpus, require_corpora

logger = logging.getLogger(__name__)

SPANISH = "RTE3_DS_ENtoSP"
GOOD_REGULAR = "RTE3_DS_ENtoSP_Good+RegPairs"
GOOD = "RTE3_DS_ENtoSP_Good"
RTE3_4C = "RTE3-4C"
RTE4_4C = "RTE4-4C"
EXPANDED = "RTE3-4C+RTE4-4C"
EXPANDED_WITH_SPANISH = "RTE3-4C+RTE4-4C+RTE3_DS_ENtoSP"
UNEXPANDED = "RTE3+RTE4"  # Not in the paper. It controls for corpus size.
TEST = "RTE3_TS_ENtoSP"
GOOD_TEST = "RTE3_TS_ENtoSP_Good"

# The three-way key differs from RTE-3's own two-way labels on four pairs, so rows carry both.
TWO_WAY_FIELD = "two_way_label"


@dataclass(frozen=True)
class SplitInputs:
    """A user's files for one split: Spanish hypotheses, and annotators' translation grades."""

    spanish: Path | None = None
    grades: Sequence[Path] = ()


@dataclass
class ExperimentDatasets:
    """The rows of each dataset by name, and how the datasets differ from the paper's."""

    rows: dict[str, list[Row]] = field(default_factory=dict)
    substitutions: list[str] = field(default_factory=list)


def build_datasets(
    data_directory: Path, dev: SplitInputs, test: SplitInputs, judge: Judge
) -> ExperimentDatasets:
    """Build all training and test sets.

    Args:
        data_directory: The directory of the public corpora.
        dev: The user's files for the development split.
        test: The user's files for the test split.
        judge: Translates, and grades the translations of a split that has no grade files.

    Returns:
        The datasets.

    Raises:
        SetupError: If a corpus is missing.
        InputError: If the grades leave too few pairs.
    """
    datasets = ExperimentDatasets()
    english = _load_english_corpora(data_directory, datasets)
    graded_rows, spanish = {}, {}
    for split, inputs, rule in ("dev", dev, "majority"), ("test", test, "unanimity"):
        spanish[split] = _load_spanish_rows(english[split], inputs.spanish, judge)
        if inputs.grades:
            sheets = read_sheets(inputs.grades)
        else:
            logger.info(f"Grading the {split} set's {len(spanish[split]):,} translations")
            sheets = [AnnotationSheet("auto", propose(spanish[split], judge))]
        graded_rows[split] = apply_grades(spanish[split], sheets, rule=rule)
        datasets.substitutions.append(_describe_provenance(split, inputs, graded_rows[split], rule))

    logger.info("Round-tripping RTE-3 and RTE-4 through Spanish")
    rte3, rte4 = (
        expand(english[name], "es", judge.translation_service) for name in ("dev", "rte4")
    )
    datasets.rows = {
        SPANISH: spanish["dev"],
        GOOD_REGULAR: select(graded_rows["dev"], "good+regular"),
        GOOD: select(graded_rows["dev"], "good"),
        RTE3_4C: rte3,
        RTE4_4C: rte4,
        EXPANDED: rte3 + rte4,
        EXPANDED_WITH_SPANISH: rte3 + rte4 + spanish["dev"],
        UNEXPANDED: english["dev"] + english["rte4"],
        TEST: spanish["test"],
        GOOD_TEST: select(graded_rows["test"], "good"),
    }
    if not datasets.rows[GOOD_TEST]:
        raise InputError(f"the grades leave no pair in {GOOD_TEST}")
    if missing_labels := set(THREE_WAY_LABELS) - {row.label for row in datasets.rows[GOOD]}:
        raise InputError(f"the grades leave no {min(missing_labels)} pair in {GOOD} to train on")
    return datasets


def _load_english_corpora(
    data_directory: Path, datasets: ExperimentDatasets
) -> dict[str, list[Row]]:
    """Load both RTE-3 splits and RTE-4, with three-way labels."""
    if not (
        get_corpus("rte3-en").is_downloaded(data_directory)
        and get_corpus("rte4").is_downloaded(data_directory)
    ):
        require_corpora(data_directory, "rte3-en", "rte4", "rte3-fr")
    raw_corpora = {
        split: get_corpus("rte3-en").read_split(data_directory, split) for split in ("dev", "test")
    }
    raw_corpora["rte4"] = get_corpus("rte4").read_split(data_directory, "test")
    english = {name: list(map(_convert_english_row, rows)) for name, rows in raw_corpora.items()}
    two_way_splits = [
        name
        for name, rows in raw_corpora.items()
        if infer_label_set(row.label for row in rows) != "3"
    ]
    if "rte4" in two_way_splits:
        raise InputError(
            f"{get_corpus('rte4').get_path(data_directory, 'test')} must have three-way labels"
        )
    if two_way_splits:
        require_corpora(data_directory, "rte3-fr")
        for split in two_way_splits:
            english[split] = mix(
                english[split],
                english[split],
                get_corpus("rte3-fr").read_split(data_directory, split),
            )
        datasets.substitutions.append(
            "RTE-3's three-way labels are those of its French version (Skandalis et al.), by id. "
            "Its two-way labels are its own."
        )
    return english


def _convert_english_row(row: Row) -> Row:
    for side in SIDES:
        row = with_text(row, side, get_side_text(row, side), "en")
    return replace(row, fields={TWO_WAY_FIELD: convert_label(str(row.label), 2)})


def _load_spanish_rows(english: list[Row], path: Path | None, judge: Judge) -> list[Row]:
    if path is None:
        return translate(english, "es", judge.translation_service)
    originals = {row.id: get_side_text(row, "hypothesis") for row in english}
    return [
        replace(
            with_text(row, "hypothesis", get_side_text(row, "hypothesis"), "es"),
            fields=row.fields
            | {"hypothesis_original": originals[row.id], "hypothesis_original_lang": "en"},
        )
        for row in mix(english, read_pairs(path))
    ]


def _describe_provenance(
    split: str, inputs: SplitInputs, graded_rows: Sequence[Row], rule: str
) -> str:
    origin = f"come from {inputs.spanish.name}" if inputs.spanish else "were translated in this run"
    if not inputs.grades:
        grades = f"{MODEL_LABELLED}, by fused, where the paper had three translators"
    else:
        model_graded_count = sum(map(is_model_labelled, graded_rows))
        grades = f"those of {', '.join(path.name for path in inputs.grades)}, by {rule}"
        grades += f"; {model_graded_count:,} are {MODEL_LABELLED}" if model_graded_count else ""
    return f"The {split} set's Spanish hypotheses {origin}. Their grades are {grades}."
