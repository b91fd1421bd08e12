"""Measures the defaults, without a translator, on test sets with real errors."""

import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score

import xentail
from benchmarks import real_error_sets as sets
from benchmarks.arguments import create_parser
from xentail import Judge
from xentail.evaluation.metrics import compute_calibration_error


def format_balanced_accuracy(has_error: Sequence[bool], is_flagged: Sequence[bool]) -> str:
    """Format the balanced accuracy, its 95% bootstrap interval and each class's recall."""
    expected, predicted = np.array(has_error), np.array(is_flagged)
    rng = np.random.default_rng(0)
    correct_masks = predicted[expected], ~predicted[~expected]
    resamples = sum(rng.choice(mask, (2000, len(mask))).mean(axis=1) for mask in correct_masks) / 2
    lower, upper = np.percentile(100 * resamples, [2.5, 97.5])
    sensitivity, specificity = (100 * mask.mean() for mask in correct_masks)
    return (
        f"balanced accuracy {(sensitivity + specificity) / 2:.1f} ({lower:.1f} to {upper:.1f}), "
        f"flags {sensitivity:.1f}% of errors and {100 - specificity:.1f}% of the rest"
    )


def check_answers(judge: Judge, answers: Sequence[sets.Answer]) -> list[Sequence]:
    """Return the checked claims of each answer. An answer that has no claim passes."""
    records = [
        {"answer": answer.text, "passages": list(answer.passages), "question": answer.question}
        for answer in answers
    ]
    return [answer.claims for answer in xentail.check_log(records, judge=judge).answers]


def evaluate_ragtruth(judge: Judge, data_directory: Path, size: int) -> Iterator[str]:
    rows = islice(sets.read_ragtruth(data_directory, "test"), size * 3 // 4)
    answers = list(map(sets.convert_answer, rows))
    start_time = time.process_time()
    results = check_answers(judge, answers)
    seconds = time.process_time() - start_time
    has_error = [answer.has_error for answer in answers]
    is_flagged = [any(claim.status != "supported" for claim in claims) for claims in results]
    f1, precision, recall = (
        100 * score(has_error, is_flagged) for score in (f1_score, precision_score, recall_score)
    )
    yield f"RAGTruth, {len(answers)} answers: F1 {f1:.1f} (P {precision:.1f}, R {recall:.1f})"

    overlap_length = total_length = 0
    sentences = []
    for answer, claims in zip(answers, results, strict=True):
        marked_offsets = {
            claim.start + offset
            for claim in claims
            for span in claim.spans
            for offset in range(span.start, span.end)
        }
        overlap_length += len(marked_offsets & answer.error_offsets)
        total_length += len(marked_offsets) + len(answer.error_offsets)
        sentences += [
            (
                not answer.error_offsets.isdisjoint(range(claim.start, claim.end)),
                claim.status != "supported",
                1 - claim.verdict.scores["entailment"],
            )
            for claim in claims
        ]
    expected, predicted, scores = map(np.array, zip(*sentences, strict=True))
    calibration_error = compute_calibration_error(
        np.maximum(scores, 1 - scores).tolist(), ((scores > 0.5) == expected).tolist()
    )
    yield f"RAGTruth, spans: character F1 {200 * overlap_length / total_length:.1f}"
    yield (
        f"RAGTruth, {len(sentences)} claims: {format_balanced_accuracy(expected, predicted)}, "
        f"AUC {100 * roc_auc_score(expected, scores):.1f}, "
        f"calibration error {calibration_error:.3f}, "
        f"{len(sentences) / seconds:.2f} claims per CPU second"
    )


def evaluate_sentences(judge: Judge, data_directory: Path, size: int) -> Iterator[str]:
    datasets = {
        "MEMERAG": sets.read_memerag(data_directory),
        "MEMERAG, majority labels": sets.read_memerag(data_directory, "majority-"),
        "ClaimVerify": sets.read_claims(data_directory, "claimverify/test"),
        "ExpertQA": sets.read_claims(data_directory, "expertqa/test"),
    }
    for name, all_answers in datasets.items():
        answers = all_answers[:size]
        is_flagged = [
            any(claim.status != "supported" for claim in claims)
            for claims in check_answers(judge, answers)
        ]
        summary = format_balanced_accuracy([answer.has_error for answer in answers], is_flagged)
        yield f"{name}, {len(answers)} sentences: {summary}"


def evaluate_translations(judge: Judge, data_directory: Path, size: int) -> Iterator[str]:
    for name, file_name in sets.TRANSLATION_TEST_FILES.items():
        rows = sets.read_balanced_rows(data_directory, file_name)[:size]
        verdicts = judge.with_options(labels="direction").judge_many(
            (row["text"], row["hypothesis"]) for row in rows
        )
        summary = format_balanced_accuracy(
            [row["label"] == "divergent" for row in rows],
            [verdict.label != "bidirectional" for verdict in verdicts],
        )
        yield f"{name}, {len(rows)} pairs: {summary}"


def evaluate_nli(judge: Judge, data_directory: Path, size: int) -> Iterator[str]:
    for name, file_name in sets.NLI_TEST_FILES.items():
        rows = sets.read_shuffled_rows(data_directory, file_name)[:size]
        is_two_way = "neutral" not in {row["label"] for row in rows}
        verdicts = (judge.with_options(labels=2) if is_two_way else judge).judge_many(
            (row["text"], row["hypothesis"]) for row in rows
        )
        matches = [
            v.label == row["label"].replace("not_", "no_")
            for v, row in zip(verdicts, rows, strict=True)
        ]
        yield f"{name}, {len(rows)} pairs: accuracy {100 * np.mean(matches):.1f}"


TASKS = {
    "ragtruth": evaluate_ragtruth,
    "sentences": evaluate_sentences,
    "translations": evaluate_translations,
    "nli": evaluate_nli,
}


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    parser.add_argument(
        "--size", type=int, default=600, help="pairs in a sample; RAGTruth has 3/4 as many answers"
    )
    arguments = parser.parse_args()
    judge = Judge(translator="none")
    for name in arguments.tasks:
        for line in TASKS[name](judge, arguments.data_directory, arguments.size):
            print(line, flush=True)


if __name__ == "__main__":
    main()
