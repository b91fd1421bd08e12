"""Reproduction of Tables 1 to 4 of Pakray et al. with the `lexical` engine on Italian pairs."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from xentail.config import JudgeConfig
from xentail.corpus.merging import two_way
from xentail.errors import InputError
from xentail.evaluation.metrics import ClassificationMetrics, compute_metrics, run_paired_test
from xentail.formats import Row
from xentail.judge import Judge
from xentail.labels import TWO_WAY_LABELS, LabelSet
from xentail.reproduce.corpora import get_corpus, read_labeled_rows, require_corpora
from xentail.reproduce.report import Metric, ReproductionReport, Table
from xentail.reproduce.systems import compare_labels, predict_labels
from xentail.training.fitting import cross_validate, fit, predict
from xentail.training.table import extract_features, get_feature_signature

logger = logging.getLogger(__name__)

PAPER = (
    "Pakray, Neogi, Bandyopadhyay and Gelbukh (2012), Recognizing Textual Entailment in "
    "Non-English Text\nvia Automatic Translation into English"
)
EVALITA_PAGE = "https://www.evalita.it/campaigns/evalita-2009/tasks/textual-entailment/"

# Correct, incorrect and total.
PUBLISHED_COUNTS = {"dev": (210, 190, 400), "test": (264, 136, 400)}
# Precision, recall and F of YES, of NO and of their weighted mean.
PUBLISHED_SCORES = {
    "dev": ((0.541, 0.905, 0.677), (0.344, 0.061, 0.104), (0.452, 0.525, 0.419)),
    "test": ((0.602, 0.945, 0.735), (0.872, 0.375, 0.524), (0.737, 0.660, 0.630)),
}


def run_experiments(
    data_directory: Path,
    *,
    dev: Path | None = None,
    test: Path | None = None,
    seed: int = 0,
    config: JudgeConfig | None = None,
) -> ReproductionReport:
    """Train naive Bayes on the development set, and evaluate it and `fused` on the test set.

    Args:
        data_directory: The directory of the public corpora.
        dev: An Italian development file. The default is EVALITA's if present, else RTE-3's.
        test: An Italian test file. It is required if `dev` is set.
        seed: The random seed for cross-validation.
        config: The base configuration of each `Judge`.

    Returns:
        The report.
    """
    paths, source_description = _find_split_files(data_directory, dev, test)
    dev_rows, test_rows = (two_way(read_labeled_rows(path)) for path in paths)
    config = replace(
        config or JudgeConfig(), labels=LabelSet.TWO_WAY, text_lang="it", hypothesis_lang="it"
    )
    lexical = Judge.from_config(replace(config, engine="lexical"))
    fused = Judge.from_config(replace(config, engine="fused"))

    logger.info(
        f"Translating {len(dev_rows) + len(test_rows):,} pairs and computing their features"
    )
    dev_table, test_table = (extract_features(rows, lexical) for rows in (dev_rows, test_rows))
    model = fit(dev_table, "bayes", seed)
    cross_validation_metrics = _compute_two_way_metrics(
        dev_rows, cross_validate(dev_table, "bayes", seed=seed)
    )
    training_metrics = _compute_two_way_metrics(dev_rows, predict(model, dev_table))
    predicted_labels = predict(model, test_table)
    logger.info("Judging the test set with fused")
    fused_labels = predict_labels(fused, test_rows)
    lexical_metrics, fused_metrics = (
        _compute_two_way_metrics(test_rows, predicted_labels),
        _compute_two_way_metrics(test_rows, fused_labels),
    )
    paired_test = run_paired_test(
        compare_labels(test_table.labels, fused_labels),
        compare_labels(test_table.labels, predicted_labels),
    )

    return ReproductionReport(
        PAPER,
        [
            source_description,
            f"The translator is {lexical.translation_service.get_signature()}, "
            "where the paper used Bing.",
            "The paper does not say how it scored its development set. Tables 1 and 2 use "
            "ten-fold cross-validation; Table 1 also scores the model on the pairs that it was "
            "fitted on.",
            "fused is not in the paper. Its weights were fitted on corpora that include RTE-3's "
            "development set, so it is given for the test set only.",
        ],
        [
            Table(
                "Table 1",
                "Development set",
                {
                    "lexical": _build_count_row(cross_validation_metrics, PUBLISHED_COUNTS["dev"]),
                    "lexical, on its own training pairs": _build_count_row(training_metrics),
                },
            ),
            Table(
                "Table 2",
                "Development set",
                build_score_rows("lexical", cross_validation_metrics, PUBLISHED_SCORES["dev"]),
            ),
            Table(
                "Table 3",
                "Test set",
                {
                    "lexical": _build_count_row(lexical_metrics, PUBLISHED_COUNTS["test"]),
                    "fused": _build_count_row(fused_metrics),
                },
            ),
            Table(
                "Table 4",
                "Test set",
                build_score_rows("lexical", lexical_metrics, PUBLISHED_SCORES["test"])
                | build_score_rows("fused", fused_metrics),
            ),
        ],
        [
            f"On the test set lexical scores {_format_accuracy(lexical_metrics)}, "
            "where the paper has 66.0%.",
            f"fused scores {_format_accuracy(fused_metrics)}, "
            f"{100 * paired_test.difference:+.1f} points "
            f"(McNemar's exact test, p = {paired_test.p_value:.2g}).",
        ],
        {
            "lexical": get_feature_signature(lexical) | {"seed": str(seed)},
            "fused": fused.get_signature(),
        },
    )


def build_score_rows(
    system: str,
    metrics: ClassificationMetrics,
    published: Sequence[Sequence[float | None]] = [[None] * 3] * 3,
) -> dict[str, dict[str, Metric]]:
    """Return the rows of Table 2 or 4: precision, recall and F-score of YES, NO and their mean."""
    classes = {
        "YES": metrics.per_label["entailment"],
        "NO": metrics.per_label["no_entailment"],
        "weighted": metrics.weighted,
    }
    return {
        f"{system}, {name}": {
            "precision": Metric(label_metrics.precision, precision, ".3f"),
            "recall": Metric(label_metrics.recall, recall, ".3f"),
            "F": Metric(label_metrics.f1, f1, ".3f"),
        }
        for (name, label_metrics), (precision, recall, f1) in zip(
            classes.items(), published, strict=True
        )
    }


def _find_split_files(
    data_directory: Path, dev: Path | None, test: Path | None
) -> tuple[list[Path], str]:
    """Return the development and test paths, and a description of their source."""
    if dev and test:
        return [dev, test], f"The pairs are those of {dev.name} and {test.name}."
    if dev or test:
        raise InputError("dev and test must be set together")
    evalita_paths = [
        path
        for path in data_directory.glob("*/*")
        if path.parent.name.lower().startswith("evalita")
    ]
    if evalita_paths:
        paths = [_select_split_file(evalita_paths, split) for split in ("dev", "test")]
        return paths, f"The pairs are EVALITA's, from {paths[0].name} and {paths[1].name}."
    require_corpora(data_directory, "rte3-it")
    return [get_corpus("rte3-it").get_path(data_directory, split) for split in ("dev", "test")], (
        "RTE-3 in Italian (FBK, CC BY 3.0) stands in for EVALITA 2009, which has 400 + 400 other "
        f"pairs. To use those, get them from {EVALITA_PAGE} and set dev and test."
    )


def _select_split_file(paths: Sequence[Path], split: str) -> Path:
    matching_paths = [
        path for path in paths if split in path.stem.lower() and path.suffix.lower() == ".xml"
    ]
    if len(matching_paths) != 1:
        raise InputError(
            f"{paths[0].parent} has {len(matching_paths)} XML files with {split!r} in their name; "
            "set dev and test"
        )
    return matching_paths[0]


def _compute_two_way_metrics(
    rows: Sequence[Row], predicted_labels: Sequence[str]
) -> ClassificationMetrics:
    return compute_metrics([str(row.label) for row in rows], predicted_labels, TWO_WAY_LABELS)


def _build_count_row(
    metrics: ClassificationMetrics, published: tuple[int, int, int] | None = None
) -> dict[str, Metric]:
    correct_count = round(metrics.accuracy * metrics.pairs)
    counts = {
        "correct": correct_count,
        "incorrect": metrics.pairs - correct_count,
        "total": metrics.pairs,
    }
    cells = {
        name: Metric(count, published_count, "d")
        for (name, count), published_count in zip(
            counts.items(), published or [None] * 3, strict=True
        )
    }
    accuracy = 100 * published[0] / published[2] if published else None
    return cells | {"accuracy, %": Metric(100 * metrics.accuracy, accuracy, ".1f")}


def _format_accuracy(metrics: ClassificationMetrics) -> str:
    low, high = metrics.interval
    return f"{metrics.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
