"""Runs `corpus grade --auto` on RTE-3 test translations of known quality."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

from benchmarks.arguments import create_parser
from xentail import Judge
from xentail.corpus.grades import GRADES
from xentail.corpus.proposing import propose
from xentail.corpus.sides import with_text
from xentail.corpus.translating import translate
from xentail.formats import Row
from xentail.reproduce.corpora import get_corpus


def as_translation(english: Row, italian: Row) -> Row:
    fields = {"hypothesis_original": english.pair.hypothesis, "hypothesis_original_lang": "en"}
    return replace(with_text(english, "hypothesis", italian.pair.hypothesis, "it"), fields=fields)


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data_directory
    english = get_corpus("rte3-en").read_split(data_directory, "test")
    italian = {row.id: row for row in get_corpus("rte3-it").read_split(data_directory, "test")}
    judge = Judge(translator="apertium")
    datasets = {
        "FBK's translators, into Italian": [
            as_translation(row, italian[row.id]) for row in english
        ],
        "Apertium, into Italian": translate(
            english, "it", judge.translation_service, hypothesis_lang="en"
        ),
        "the Italian of another hypothesis about the same text": [
            as_translation(row, italian[other.id])
            for row, other in pairwise(english)
            if row.pair.text == other.pair.text and row.pair.hypothesis != other.pair.hypothesis
        ],
    }
    print(f"| translations | count | {' | '.join(GRADES)} |\n{'| --- ' * 5}|")
    for name, rows in datasets.items():
        counts = Counter(entry.model_grade for entry in propose(rows, judge))
        percentages = " | ".join(f"{counts[grade] / len(rows):.0%}" for grade in GRADES)
        print(f"| {name} | {len(rows)} | {percentages} |", flush=True)


if __name__ == "__main__":
    main()
