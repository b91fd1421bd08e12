"""Compares the baseline engines' CPU time with NLTK's and spaCy's, on English RTE-3 test.

Run it with OMP_NUM_THREADS=1.
"""

import subprocess
import sys
from collections.abc import Sequence
from itertools import batched

import numpy as np

from benchmarks import nltk_peer
from benchmarks.arguments import create_parser
from benchmarks.baseline_sets import create_baseline_judge, read_rte3_rows
from benchmarks.timing import time_call
from xentail.datatypes import Pair
from xentail.text.parsing import extract_words, parse_texts
from xentail.wordnet.features import compare_pairs
from xentail.wordnet.index import load_wordnet

PAIRS_PER_ROUND = 100
WORDNET_LOAD_SCRIPT = """
import time, numpy
start_time = time.process_time()
from xentail.wordnet.index import load_wordnet
load_wordnet().get_senses("dog", "n")
print(time.process_time() - start_time)
"""


def compare_with_spacy(engine: str, pairs: Sequence[Pair]) -> None:
    """Run both in alternating rounds, so that a change in system load affects both."""
    judge = create_baseline_judge(engine)
    judge.judge("A cat sleeps.", "It is asleep.", text_lang="en", hypothesis_lang="en")
    seconds = spacy_seconds = 0.0
    for batch in batched(pairs, PAIRS_PER_ROUND, strict=False):
        texts = list({text for pair in batch for text in (pair.text, pair.hypothesis)})
        seconds += time_call(lambda batch=batch: list(judge.judge_many(batch))).cpu_seconds
        spacy_seconds += time_call(parse_texts, texts, syntax=engine == "lexical").cpu_seconds
    print(
        f"{engine}: {len(pairs) / seconds:.0f} pairs/s, "
        f"{seconds / spacy_seconds:.2f} times spaCy's {spacy_seconds:.1f} s"
    )


def compare_with_nltk(pairs: Sequence[Pair]) -> None:
    texts = [text for pair in pairs for text in (pair.text, pair.hypothesis)]
    word_pairs = list(batched(map(extract_words, parse_texts(texts, syntax=False)), 2, strict=True))
    # The first call loads NLTK's index and computes the depths of the taxonomies.
    nltk_peer.extract_features(*word_pairs[0])
    for name in "first", "second":
        run = time_call(
            lambda: [comparison.values for comparison in compare_pairs(load_wordnet(), word_pairs)]
        )
        nltk_run = time_call(lambda: [nltk_peer.extract_features(*pair) for pair in word_pairs])
        print(
            f"eight features, {name} pass: {run.cpu_seconds:.2f} s, "
            f"NLTK {nltk_run.cpu_seconds:.1f} s, "
            f"speedup {nltk_run.cpu_seconds / run.cpu_seconds:.0f}"
        )
    column_pairs = zip(np.transpose(run.result), np.transpose(nltk_run.result), strict=True)
    correlation = min(np.corrcoef(*columns)[0, 1] for columns in column_pairs)
    print(f"lowest correlation with NLTK's features: {correlation:.3f}")


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data_directory
    rows = read_rte3_rows(data_directory, "English", "test", create_baseline_judge("wordnet"))
    pairs = [row.pair for row in rows]
    compare_with_spacy("wordnet", pairs)
    compare_with_spacy("lexical", pairs)
    compare_with_nltk(pairs)
    load_seconds = float(subprocess.check_output([sys.executable, "-c", WORDNET_LOAD_SCRIPT]))
    print(f"loading WordNet: {load_seconds:.3f} s")


if __name__ == "__main__":
    main()
