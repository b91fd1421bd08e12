"""The cascade's training datasets: samples of the examples that the adapter was not trained on."""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy_sets import Dataset, Example
from xentail.datatypes import Pair
from xentail.training.adapter import examples as adapter_examples
from xentail.training.adapter.data.premises import QUESTION_PREFIX
from xentail.training.adapter.recipe import load_recipe

# A longer premise or hypothesis is split before the engine scores it.
MAX_PAIR_LENGTH = 1100
# Each dataset's corpora, by prefix, and the most examples that it has of each class.
DATASETS = {
    "RTE-3 and RTE-4": (("rte3", "rte4"), 300),
    "RTE-1, RTE-2 and ASSIN": (("rte1", "rte2", "assin"), 250),
    "everyday inference": (("everyday", "jnli", "indonli", "farstail", "sick"), 160),
    "loose inference": (("esxnli",), 200),
    "multilingual inference": (("contrast-inference",), 170),
    "hard pairs": (("janli", "hard-pairs"), 60),
    "reasoning contrasts": (("contrast-reasoning",), 150),
    "translations": (("wmt",), 220),
    "translation contrasts": (("contrast-translations",), 170),
    "answers": (("ragtruth",), 130),
    "answer contrasts": (("contrast-answers",), 130),
    "cited claims": (("citecheck", "claimverify", "expertqa", "minicheck", "wice"), 50),
    "edited translations": ((), 100),
}
_THREE_WAY_DATASETS = (
    "RTE-3 and RTE-4",
    "everyday inference",
    "loose inference",
    "multilingual inference",
)
_EXCLUDED_CORPORA = load_recipe().training.excluded_corpora
_LABELS = {
    adapter_examples.ENTAILMENT: "entailment",
    adapter_examples.NEUTRAL: "neutral",
    adapter_examples.CONTRADICTION: "contradiction",
    adapter_examples.NOT_ENTAILMENT: "no_entailment",
}


def create_examples_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("examples_path", type=Path, help="the adapter's examples.jsonl.xz")
    return parser


def load_training_datasets(examples_path: Path) -> Iterator[Dataset]:
    """Yield a class-balanced sample of each of `DATASETS` from the adapter's examples file."""
    classes: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for example in sorted(
        filter(_is_eligible, adapter_examples.read_examples(examples_path)),
        key=lambda example: zlib.crc32(f"{example.premise}\n{example.hypothesis}".encode()),
    ):
        name, label = _get_dataset_name(example), _LABELS[example.label]
        if name in _THREE_WAY_DATASETS and label == "no_entailment":
            continue
        is_own_class = name in _THREE_WAY_DATASETS or label == "entailment"
        classes[name][label if is_own_class else "no_entailment"].append(
            Example(Pair(example.premise, example.hypothesis), label, example.group)
        )
    for name, (_, size) in DATASETS.items():
        examples = [example for members in classes[name].values() for example in members[:size]]
        yield Dataset(name, examples, "apertium")


def _is_eligible(example: adapter_examples.Example) -> bool:
    is_single_claim = example.variant.endswith("claim") or not example.corpus.startswith("ragtruth")
    is_unseen = adapter_examples.is_held_out(example.group) or example.corpus in _EXCLUDED_CORPORA
    return (
        is_single_claim
        and example.variant not in ("document", "passages")
        and not example.premise.startswith(QUESTION_PREFIX)
        and example.label in _LABELS
        and is_unseen
        and len(example.premise) + len(example.hypothesis) <= MAX_PAIR_LENGTH
    )


def _get_dataset_name(example: adapter_examples.Example) -> str:
    if example.corpus == "demetr" or example.variant.startswith(("faithful", "control", "edit")):
        return "edited translations"
    return next(
        name for name, (prefixes, _) in DATASETS.items() if example.corpus.startswith(prefixes)
    )
