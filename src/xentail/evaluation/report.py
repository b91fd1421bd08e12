"""The HTML report of an evaluation."""

from collections import defaultdict
from pathlib import Path

from xentail.evaluation import summary
from xentail.evaluation.metrics import compute_calibration_bins
from xentail.evaluation.scoring import (
    EvaluatedExample,
    Evaluation,
    SystemEvaluations,
    align_examples,
    compare,
)
from xentail.formats.html_page import write_page

# A browser is slow on a page with tens of thousands of pairs. A truncated list states its total.
MAX_LIST_LENGTH = 300


def write_report(path: Path, title: str, systems: SystemEvaluations) -> None:
    """Write a self-contained HTML page.

    Args:
        path: The output path.
        title: The name of the evaluated file.
        systems: One or two evaluations of that file.
    """
    conclusion: list[str] = []
    disagreements: dict[str, list[tuple[EvaluatedExample, EvaluatedExample]]] = {}
    if len(systems) == 2:
        aligned_examples = align_examples(*systems.values())
        conclusion = summary.describe_comparison(systems, compare(*systems.values()))
        disagreements = {
            name: [
                examples
                for examples in aligned_examples
                if examples[index].is_correct and not examples[1 - index].is_correct
            ]
            for index, name in enumerate(systems)
        }
    write_page(
        path,
        Path(__file__).with_name("report.html"),
        title=title,
        systems=systems,
        summary=summary,
        conclusion=conclusion,
        disagreements=disagreements,
        bins={name: compute_calibration_bins(*system.outcomes) for name, system in systems.items()},
        misclassifications={name: _group_errors(system) for name, system in systems.items()},
        max_list_length=MAX_LIST_LENGTH,
    )


def _group_errors(evaluation: Evaluation) -> dict[tuple[str, str], list[EvaluatedExample]]:
    """Group by gold and predicted label: the largest group first, each by descending confidence."""
    groups = defaultdict(list)
    for example in sorted(evaluation.examples, key=lambda example: -example.verdict.confidence):
        if not example.is_correct:
            groups[example.gold, example.verdict.label].append(example)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))
