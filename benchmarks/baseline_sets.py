"""RTE-3 in the three language settings that the baseline engines are trained and tested in."""

from pathlib import Path

from xentail import Judge
from xentail.corpus.merging import mix
from xentail.corpus.sides import SIDES, get_side_text, with_text
from xentail.corpus.translating import translate
from xentail.formats import Row
from xentail.reproduce.corpora import get_corpus, require_corpora

LANGUAGE_SETTINGS = ("English", "Spanish hypotheses", "Italian")


def create_baseline_judge(engine: str) -> Judge:
    return Judge(engine, "apertium", labels=2)


def read_rte3_rows(data_directory: Path, setting: str, split: str, judge: Judge) -> list[Row]:
    """Return two-way labeled rows for `setting`, which is one of `LANGUAGE_SETTINGS`."""
    corpus_name, language = ("rte3-it", "it") if setting == "Italian" else ("rte3-en", "en")
    require_corpora(data_directory, corpus_name)
    rows = get_corpus(corpus_name).read_split(data_directory, split)
    for side in SIDES:
        rows = [with_text(row, side, get_side_text(row, side), language) for row in rows]
    if setting == "Spanish hypotheses":
        return translate(rows, "es", judge.translation_service)
    return rows


def read_three_way_labels(data_directory: Path, rows: list[Row], split: str) -> list[str | None]:
    """Return the three-way labels of `rows`, taken from the French version of RTE-3."""
    require_corpora(data_directory, "rte3-fr")
    french_rows = get_corpus("rte3-fr").read_split(data_directory, split)
    return [row.label for row in mix(rows, rows, french_rows)]
