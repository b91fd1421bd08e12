"""Synthetic labeled pairs for the tests of training and of the reproductions."""

from itertools import product

from xentail.datatypes import Pair
from xentail.formats import Row, write_pairs
from xentail.labels import THREE_WAY_LABELS
from xentail.reproduce.corpora import get_corpus

ANIMALS = {"dog": "cane", "cat": "gatto", "horse": "cavallo", "wolf": "lupo", "rabbit": "coniglio"}
LOCATIONS = {
    "dev": {"garden": "giardino", "park": "parco"},
    "test": {"forest": "bosco", "field": "campo"},
    "rte4": {"castle": "castello", "port": "porto"},
}
TEMPLATES = {
    "en": (
        "The big {0} sleeps in the {1}.",
        "The {0} sleeps in the {1}.",
        "A teacher bought three books.",
        "The {0} does not sleep.",
    ),
    "it": (
        "Il grande {0} dorme nel {1}.",
        "Il {0} dorme nel {1}.",
        "Un maestro ha comprato tre libri.",
        "Il {0} non dorme.",
    ),
}


def create_rows(language, split, is_three_way):
    """Return 30 simple pairs, 10 of each three-way label."""
    rows = []
    for words in product(ANIMALS.items(), LOCATIONS[split].items()):
        names = [word[language == "it"] for word in words]
        premise, *hypotheses = (template.format(*names) for template in TEMPLATES[language])
        for hypothesis, label in zip(hypotheses, THREE_WAY_LABELS, strict=True):
            label = label if is_three_way or label == "entailment" else "no_entailment"
            rows.append(Row(str(len(rows) + 1), "", Pair(premise, hypothesis), label))
    return rows


def write_corpora(directory):
    """Write synthetic corpora in the layout of the real ones, and return `directory`."""
    files = {("rte4", "test"): create_rows("en", "rte4", True)}
    for split in "dev", "test":
        files["rte3-en", split] = create_rows("en", split, False)
        files["rte3-it", split] = create_rows("it", split, False)
        files["rte3-fr", split] = create_rows("it", split, True)  # only its labels are read
    for (name, split), rows in files.items():
        (directory / name).mkdir(exist_ok=True)
        write_pairs(rows, get_corpus(name).get_path(directory, split))
    return directory


def write_modality_pairs(path):
    """Write 24 two-way pairs whose labels, unlike the default model, treat "may" as "will"."""
    examples = [
        example
        for noun in ["car", "house", "boat", "book", "phone", "table", "lamp", "horse"]
        for example in (
            (f"She may buy a {noun}.", f"She will buy a {noun} soon.", "entailment"),
            (f"He may sell the {noun}.", f"He will sell the {noun} today.", "entailment"),
            (f"She did not buy a {noun}.", f"She bought a {noun}.", "no_entailment"),
        )
    ]
    rows = [
        Row(str(index), "", Pair(premise, hypothesis, "en", "en"), label)
        for index, (premise, hypothesis, label) in enumerate(examples)
    ]
    write_pairs(rows, path)
    return path
