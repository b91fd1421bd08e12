"""Reproduction of Tables II and III of Castillo and Cardenas with the `wordnet` engine."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from xentail.config import JudgeConfig
from xentail.corpus.filtering import is_model_labelled
from xentail.corpus.sides import get_pair
from xentail.datatypes import Pair
from xentail.evaluation.metrics import run_paired_test
from xentail.formats import Row
from xentail.judge import Judge
from xentail.reproduce import castillo_datasets as datasets
from xentail.reproduce.castillo_datasets import SplitInputs
from xentail.reproduce.report import Metric, ReproductionReport, Table
from xentail.reproduce.systems import compare_labels, predict_labels
from xentail.training.fitting import fit, predict
from xentail.training.table import FeatureTable, extract_features, get_feature_signature

logger = logging.getLogger(__name__)

PAPER = "Castillo and Cardenas (2011), on cross-lingual entailment by machine translation"
SIGNIFICANCE_LEVEL = 0.05

TABLE_NAME_BY_TASK = {"two-way": "Table II", "three-way": "Table III"}
TEST_SETS = {"full": datasets.TEST, "Good": datasets.GOOD_TEST}
CLASSIFIERS = ("MLP", "SVM")
COLUMNS = list(product(TEST_SETS, CLASSIFIERS))

PUBLISHED_SIZES = {
    datasets.GOOD: 542,
    datasets.GOOD_REGULAR: 704,
    datasets.SPANISH: 800,
    datasets.TEST: 800,
    datasets.GOOD_TEST: 558,
    datasets.RTE3_4C: 2974,
    datasets.RTE4_4C: 3630,
}
# Accuracy in %, in the order of COLUMNS.
PUBLISHED_ACCURACIES = {
    "two-way": {
        datasets.SPANISH: (59.75, 62.12, 60.46, 61.53),
        datasets.GOOD_REGULAR: (58.37, 60.62, 59.39, 61.53),
        datasets.GOOD: (57.62, 58.12, 57.96, 61.53),
        datasets.EXPANDED: (60.37, 63.12, 63.32, 62.96),
        datasets.RTE3_4C: (62.62, 61.75, 62.61, 62.43),
        datasets.EXPANDED_WITH_SPANISH: (62.62, 62.25, 62.79, 63.50),
    },
    "three-way": {
        datasets.SPANISH: (57.96, 58.31, 57.96, 58.31),
        datasets.GOOD_REGULAR: (58.49, 58.85, 58.14, 56.35),
        datasets.GOOD: (54.75, 56.62, 55.09, 55.28),
        datasets.EXPANDED: (60.28, 58.14, 58.32, 58.14),
        datasets.RTE3_4C: (58.75, 57.50, 58.32, 58.14),
        datasets.EXPANDED_WITH_SPANISH: (59.87, 57.50, 59.57, 58.14),
    },
}

type Outcomes = dict[tuple[str, ...], list[bool]]
"""Whether each test prediction is correct, by task, training set, test set and classifier."""


def run_experiments(
    data_directory: Path,
    *,
    dev: SplitInputs | None = None,
    test: SplitInputs | None = None,
    seed: int = 0,
    config: JudgeConfig | None = None,
) -> ReproductionReport:
    """Train and evaluate every combination of task, training set, test set and classifier.

    Args:
        data_directory: The directory of the public corpora.
        dev: The user's translations and grades of the development split.
        test: The user's translations and grades of the test split.
        seed: The classifiers' random seed.
        config: The base configuration of each `Judge`.

    Returns:
        The report.
    """
    config = config or JudgeConfig()
    fused = Judge.from_config(replace(config, engine="fused"))
    wordnet = Judge.from_config(
        replace(config, engine="wordnet"), translation_service=fused.translation_service
    )
    # Fail early if the WordNet data is missing.
    extract_features([Row("", "", Pair("A cat sleeps.", "A cat rests.", "en", "en"))], wordnet)
    experiment_data = datasets.build_datasets(
        data_directory, dev or SplitInputs(), test or SplitInputs(), fused
    )
    rows = experiment_data.rows
    outcomes = _evaluate_classifiers(rows, _extract_feature_tables(rows, wordnet), seed)

    # Scoring fused on a test set that it selected would bias its accuracy upward.
    is_model_graded = any(map(is_model_labelled, rows[datasets.GOOD_TEST]))
    logger.info("Judging the test set with fused")
    tests = ["full"] if is_model_graded else list(TEST_SETS)
    fused_labels = {
        task: {test: predict_labels(judge, rows[TEST_SETS[test]]) for test in tests}
        for task, judge in zip(
            TABLE_NAME_BY_TASK, (fused.with_options(labels=2), fused), strict=True
        )
    }
    sizes = {
        name: {"pairs": Metric(len(rows[name]), size, ",d")}
        for name, size in PUBLISHED_SIZES.items()
    }
    expansion = build_expansion_table(outcomes)
    return ReproductionReport(
        PAPER,
        [
            f"The translator is {fused.translation_service.get_signature()}, "
            "where the paper used Bing and "
            "Google. RTE3-4C and RTE4-4C are English, round-tripped through Spanish with it.",
            *experiment_data.substitutions,
            "fused is not in the paper. It uses its default weights, and is not trained here"
            + (
                ". It selected the Good test set, so it is not scored on it."
                if is_model_graded
                else "."
            ),
        ],
        [
            Table("Sizes", "Training (DS) and test (TS) sets", sizes),
            *(
                _build_accuracy_table(task, outcomes, rows, fused_labels[task])
                for task in TABLE_NAME_BY_TASK
            ),
            expansion,
        ],
        [
            *(_summarize_best_accuracy(task, outcomes) for task in TABLE_NAME_BY_TASK),
            *summarize_expansion(expansion),
        ],
        {
            "wordnet": get_feature_signature(wordnet) | {"seed": str(seed)},
            "fused": fused.get_signature(),
        },
    )


def _extract_feature_tables(rows: dict[str, list[Row]], judge: Judge) -> dict[str, FeatureTable]:
    """Return a table for each dataset, computing the features of shared pairs once."""
    row_by_pair = {get_pair(row): row for dataset_rows in rows.values() for row in dataset_rows}
    logger.info(f"Computing the WordNet features of {len(row_by_pair):,} pairs")
    table = extract_features(list(row_by_pair.values()), judge)
    index_by_pair = {pair: index for index, pair in enumerate(row_by_pair)}
    return {
        name: table.select_rows(index_by_pair[get_pair(row)] for row in dataset_rows)
        for name, dataset_rows in rows.items()
    }


def _get_gold_labels(rows: Sequence[Row], task: str) -> list[str]:
    return [
        row.fields[datasets.TWO_WAY_FIELD] if task == "two-way" else str(row.label) for row in rows
    ]


def _evaluate_classifiers(
    rows: dict[str, list[Row]], tables: dict[str, FeatureTable], seed: int
) -> Outcomes:
    outcomes: Outcomes = {}
    for task in TABLE_NAME_BY_TASK:
        logger.info(f"Fitting the {task} classifiers")
        for name, classifier in product(
            (*PUBLISHED_ACCURACIES[task], datasets.UNEXPANDED), CLASSIFIERS
        ):
            model = fit(
                tables[name].with_labels(_get_gold_labels(rows[name], task)),
                classifier.lower(),
                seed,
            )
            for test, test_set_name in TEST_SETS.items():
                is_correct = compare_labels(
                    _get_gold_labels(rows[test_set_name], task),
                    predict(model, tables[test_set_name]),
                )
                outcomes[task, name, test, classifier] = is_correct
    return outcomes


def _build_accuracy_table(
    task: str, outcomes: Outcomes, rows: dict[str, list[Row]], fused_labels: dict[str, list[str]]
) -> Table:
    table = {
        name: {
            " ".join(column): Metric(100 * fmean(outcomes[task, name, *column]), published_accuracy)
            for column, published_accuracy in zip(COLUMNS, published, strict=True)
        }
        for name, published in PUBLISHED_ACCURACIES[task].items()
    }
    table |= {"the commonest label": {}, "fused": {}}
    for test, classifier in COLUMNS:
        gold_labels, column = _get_gold_labels(rows[TEST_SETS[test]], task), f"{test} {classifier}"
        table["the commonest label"][column] = Metric(
            100 * max(Counter(gold_labels).values()) / len(gold_labels)
        )
        if test in fused_labels:
            table["fused"][column] = Metric(
                100 * fmean(compare_labels(gold_labels, fused_labels[test]))
            )
    title = f"Accuracy, %, {task}, on {datasets.TEST} (full) and {datasets.GOOD_TEST} (Good)"
    return Table(TABLE_NAME_BY_TASK[task], title, table)


def build_expansion_table(outcomes: Outcomes) -> Table:
    """Compare the expanded training set with each baseline set in a paired test."""
    table = {}
    for baseline, task, classifier in product(
        (datasets.SPANISH, datasets.UNEXPANDED), TABLE_NAME_BY_TASK, CLASSIFIERS
    ):
        expanded, baseline_outcomes = (
            outcomes[task, name, "full", classifier] for name in (datasets.EXPANDED, baseline)
        )
        test = run_paired_test(expanded, baseline_outcomes)
        table[f"over {baseline}, {task} {classifier}"] = {
            "gain": Metric(100 * test.difference, format_spec="+.2f"),
            "from": Metric(100 * test.interval[0], format_spec="+.2f"),
            "to": Metric(100 * test.interval[1], format_spec="+.2f"),
            "p": Metric(test.p_value, format_spec=".3f"),
        }
    title = (
        f"Gain from training on {datasets.EXPANDED}, on the full test set: points, 95% interval, "
        f"and McNemar's exact test. {datasets.UNEXPANDED} is the same corpora before expansion"
    )
    return Table("Expansion", title, table)


def _summarize_best_accuracy(task: str, outcomes: Outcomes) -> str:
    cells = [(name, *column) for name in PUBLISHED_ACCURACIES[task] for column in COLUMNS]
    name, test, classifier = best_cell = max(cells, key=lambda cell: fmean(outcomes[task, *cell]))
    return (
        f"The best of wordnet's {len(cells)} {task} cells is "
        f"{100 * fmean(outcomes[task, *best_cell]):.2f} ({name}, {test} {classifier}). "
        f"The paper's is {max(map(max, PUBLISHED_ACCURACIES[task].values())):.2f}."
    )


def summarize_expansion(table: Table) -> list[str]:
    """Count the significant gains and losses in the result of `build_expansion_table`."""
    findings = []
    for baseline in datasets.SPANISH, datasets.UNEXPANDED:
        tests = [row for name, row in table.rows.items() if name.startswith(f"over {baseline},")]
        significant_gains = [
            row["gain"].reproduced for row in tests if row["p"].reproduced < SIGNIFICANCE_LEVEL
        ]
        findings.append(
            f"At p < {SIGNIFICANCE_LEVEL}, the expanded corpus beats {baseline} in "
            f"{sum(gain > 0 for gain in significant_gains)} of {len(tests)} comparisons, "
            f"and loses in {sum(gain < 0 for gain in significant_gains)}."
        )
    return findings
