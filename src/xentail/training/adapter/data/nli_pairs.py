"""Examples from NLI corpora, in every language version and in mixed languages."""

import random
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from xentail.formats.pair_files import read_pairs
from xentail.text.languages import detect_language
from xentail.training.adapter.data.context import BuildContext
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    NEUTRAL,
    NOT_ENTAILMENT,
    UNLABELED,
    AnnotatedText,
    Example,
    create_group,
    read_json_lines,
)

_LABELS = {
    "entailment": ENTAILMENT,
    "forward": ENTAILMENT,
    "bidirectional": ENTAILMENT,
    "neutral": NEUTRAL,
    "contradiction": CONTRADICTION,
    "no_entailment": NOT_ENTAILMENT,
    "not_entailment": NOT_ENTAILMENT,
}
# The file of each language version. The first has the labels.
_VERSIONED_CORPORA = (
    ("rte1", {"en": "rte1/RTE1_dev.xml"}),
    ("rte1", {"en": "rte1/RTE1_test.xml"}),
    ("rte2", {"en": "rte2/RTE2_dev.xml"}),
    ("rte2", {"en": "rte2/RTE2_test.xml"}),
    ("rte4", {"en": "rte4/RTE4_test.xml"}),
    (
        "rte3",
        {
            "fr": "rte3-fr/RTE3-FR-dev-set-3class.xml",
            "en": "rte3-en/RTE3_pairs_dev-set-final.xml",
            "de": "rte3-de/RTE3-DE-dev-set.xml",
            "it": "rte3-it/RTE3-ITA-dev-set.xml",
        },
    ),
    ("esxnli", {"es": "esxnli/es.tsv", "en": "esxnli/en-human.tsv"}),
    ("assin", {"pt": "assin/assin-ptbr-train.xml"}),
)
_ESXNLI_FIT_COUNT = 600
_JSON_SPLITS = {
    "jnli": "dev",
    "indonli": "dev",
    "farstail": "dev",
    "sick-nl": "dev",
    "janli": "train",
}
# These corpora exist to correct the unadapted model, so it is not used as their teacher.
_UNDISTILLED_CORPORA = ("janli", "hard-pairs")
_MIXES_PER_PAIR = 3
_REVERSED_RATE = 0.4


class NliPair(NamedTuple):
    """A labeled pair. `premises` and `hypotheses` map languages to its versions."""

    corpus: str
    group: str
    label: int
    premises: dict[str, str]
    hypotheses: dict[str, str]


def _read_rows(path: Path) -> dict[str, tuple[str, str, int]]:
    return {
        row.id: (
            " ".join(row.pair.text.split()),
            " ".join(row.pair.hypothesis.split()),
            _LABELS[row.label],
        )
        for row in read_pairs(path)
        if row.pair and row.label
    }


def read_nli_pairs(context: BuildContext) -> Iterator[NliPair]:
    """Read the pairs that may be fitted on. A pair's group is its first version's premise."""
    for corpus, files in _VERSIONED_CORPORA:
        versions = {
            key: _read_rows(context.corpora_directory / name) for key, name in files.items()
        }
        rows = list(next(iter(versions.values())).items())
        for row_id, (premise, _, label) in rows[
            : _ESXNLI_FIT_COUNT if corpus == "esxnli" else None
        ]:
            texts = {key: version[row_id] for key, version in versions.items() if row_id in version}
            yield NliPair(
                corpus,
                create_group(corpus, premise),
                label,
                {language: row[0] for language, row in texts.items()},
                {language: row[1] for language, row in texts.items()},
            )
    for corpus, split in _JSON_SPLITS.items():
        for row in read_json_lines(context.corpora_directory / corpus / f"{split}.jsonl.xz"):
            yield NliPair(
                corpus,
                create_group(corpus, row["text"]),
                _LABELS[row["label"]],
                {row["text_lang"]: row["text"]},
                {row["hypothesis_lang"]: row["hypothesis"]},
            )
    for corpus in ("hard-pairs", "everyday-pairs"):
        for premise, hypothesis, label in _read_rows(
            context.pairs_directory / f"{corpus}.tsv"
        ).values():
            premises, hypotheses = ({detect_language(t) or "und": t} for t in (premise, hypothesis))
            yield NliPair(corpus, create_group(corpus, premise), label, premises, hypotheses)


def build_nli_examples(context: BuildContext) -> Iterator[Example]:
    """Yield the labeled pairs, and reversed pairs that only the teachers label."""
    settings = context.settings
    generator = random.Random(settings.seed)
    pairs = list(read_nli_pairs(context))
    english_pairs = [p for p in pairs if [*p.premises, *p.hypotheses] == ["en", "en"]]
    sample = generator.sample(english_pairs, settings.translated_nli_pair_count)
    languages = settings.translation_languages
    for offset, language in enumerate(languages):
        sides = [s for p in sample[offset :: len(languages)] for s in (p.premises, p.hypotheses)]
        texts = [AnnotatedText(side["en"]) for side in sides]
        translations = context.translator.translate_texts(texts, language)
        for side, text in zip(sides, texts, strict=True):
            if text in translations:
                side[language] = translations[text].text
    for index, pair in enumerate(pairs):
        combinations = [(a, b) for a in pair.premises for b in pair.hypotheses]
        mixes = [mix for mix in permutations(pair.premises, 2) if mix in combinations]
        dropped = generator.sample(mixes, max(0, len(mixes) - _MIXES_PER_PAIR))
        for premise_language, hypothesis_language in combinations:
            if (premise_language, hypothesis_language) in dropped:
                continue
            example = Example(
                pair.corpus,
                "original",
                pair.group,
                (premise_language, hypothesis_language),
                pair.premises[premise_language],
                pair.hypotheses[hypothesis_language],
                pair.label,
                () if pair.label == ENTAILMENT else None,
                str(index),
                pair.corpus not in _UNDISTILLED_CORPORA,
            )
            yield example
            if example.is_distilled and generator.random() < _REVERSED_RATE:
                yield example._replace(
                    variant="reversed",
                    languages=example.languages[::-1],
                    premise=example.hypothesis,
                    hypothesis=example.premise,
                    label=UNLABELED,
                    spans=None,
                    item_id=f"{index}:reversed",
                )
