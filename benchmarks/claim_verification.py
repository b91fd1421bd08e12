"""Measures the accuracy and speed of verifying claims against long premises."""

import random
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.accuracy_sets import Example, read_examples, read_rte3
from benchmarks.arguments import run_tasks
from benchmarks.batch_runner import run_batch
from benchmarks.real_error_sets import read_memerag
from xentail import Judge
from xentail.text.sentences import split_sentences
from xentail.text.tokenization import tokenize_words

HAYSTACK_WORD_COUNT = 50_000
NEEDLE_COUNT = 90
TIMED_SENTENCE_COUNT = 50


def measure_speed(data_directory: Path) -> None:
    answers = read_memerag(data_directory)[:TIMED_SENTENCE_COUNT]
    rows = [{"text": "\n\n".join(answer.passages), "hypothesis": answer.text} for answer in answers]
    judge = Judge(cache=False)
    judge.judge("El gato duerme en el sofá de la sala. " * 30, "An animal is asleep.")
    start_time = time.perf_counter()
    run_batch(judge, rows)
    seconds = time.perf_counter() - start_time
    pairs = [(passage, answer.text) for answer in answers for passage in answer.passages]
    peer_seconds = peers.run_peer("cross_encoder", pairs).seconds
    print(
        f"{len(rows)} sentences: {len(rows) / seconds:.1f}/s; CrossEncoder on every passage: "
        f"{len(rows) / peer_seconds:.1f}/s; speedup {peer_seconds / seconds:.1f}"
    )


def extract_stems(text: str) -> set[str]:
    return {word[:6] for word in tokenize_words(text) if len(word) > 3}


def overlaps_any_claim(english_text: str, claim_stems: Iterable[set[str]]) -> bool:
    """Return whether `english_text` contains at least half of the stems of any claim."""
    text_stems = extract_stems(english_text)
    return any(2 * len(text_stems & stems) >= len(stems) for stems in claim_stems)


def select_needles(data_directory: Path, language: str, seed: int) -> dict[str, Example]:
    """Map single-sentence RTE-3 premises in `language` to their non-neutral English examples.

    RTE-3 has many near-duplicate premises, so no needle may overlap another needle's claim.
    """
    examples = read_rte3(data_directory, language, "test")
    english_examples = read_rte3(data_directory, "en", "test", three_way=True)
    candidates = list(zip(examples, english_examples, strict=True))
    needles: dict[str, Example] = {}
    claim_stems: list[set[str]] = []
    for example, english in random.Random(seed).sample(candidates, len(candidates)):
        premise = " ".join(example.pair.text.split())
        stems = extract_stems(english.pair.hypothesis)
        is_decisive = english.label != "neutral" and len(split_sentences(premise, language)) == 1
        is_duplicate = overlaps_any_claim(english.pair.text, claim_stems) or any(
            overlaps_any_claim(other.pair.text, [stems]) for other in needles.values()
        )
        if is_decisive and len(stems) > 1 and not is_duplicate and len(needles) < NEEDLE_COUNT:
            needles[premise] = english
            claim_stems.append(stems)
    return needles


def build_haystack(data_directory: Path, language: str, needles: dict[str, Example]) -> str:
    """Insert `needles` round-robin at the start, middle and end of unrelated paragraphs."""
    claim_stems = [extract_stems(example.pair.hypothesis) for example in needles.values()]
    versions = (
        [
            getattr(example.pair, side)
            for side in ("text", "hypothesis")
            for example in read_rte3(data_directory, code, "dev")
            + read_examples(data_directory / f"xnli/{code}.jsonl")
        ]
        for code in (language, "en")
    )
    distractors, word_count = [], 0
    for text, english_text in dict(zip(*versions, strict=True)).items():
        if word_count < HAYSTACK_WORD_COUNT and not overlaps_any_claim(english_text, claim_stems):
            distractors.append(text)
            word_count += len(text.split())
    start, middle, end = (list(needles)[offset::3] for offset in range(3))
    midpoint = len(distractors) // 2
    return "\n\n".join([*start, *distractors[:midpoint], *middle, *distractors[midpoint:], *end])


def evaluate_needles(data_directory: Path) -> None:
    """Run a needle-in-a-haystack test of evidence retrieval and label accuracy."""
    judge = Judge()
    for seed, language in enumerate(("de", "fr")):
        needles = select_needles(data_directory, language, seed)
        haystack = build_haystack(data_directory, language, needles)
        claims = [example.pair.hypothesis for example in needles.values()]
        verdicts = list(judge.judge_many((haystack, claim) for claim in claims))
        oracle_verdicts = judge.judge_many(zip(needles, claims, strict=True))
        scores = 100 * np.array(
            [
                (
                    any(span.text in needle for span in verdict.evidence),
                    verdict.evidence[0].text in needle,
                    verdict.label == needles[needle].label,
                    oracle.label == needles[needle].label,
                )
                for needle, verdict, oracle in zip(needles, verdicts, oracle_verdicts, strict=True)
            ]
        )
        recall, top_recall, accuracy, oracle_accuracy = scores.mean(axis=0)
        section_recalls = ", ".join(f"{scores[offset::3, 0].mean():.0f}" for offset in range(3))
        print(
            f"{language}, {len(haystack.split()):,} words: "
            f"evidence recall {recall:.1f} (start, middle, end: {section_recalls}), "
            f"recall@1 {top_recall:.1f}, "
            f"accuracy {accuracy:.1f} ({oracle_accuracy:.1f} without distractors)",
            flush=True,
        )


if __name__ == "__main__":
    run_tasks(__doc__, {"needles": evaluate_needles, "speed": measure_speed})
