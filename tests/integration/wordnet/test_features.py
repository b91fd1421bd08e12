from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.errors import InputError
from xentail.text.parsing import Word, extract_words, parse_texts
from xentail.wordnet import FEATURE_NAMES, features
from xentail.wordnet.features import MAX_SIMILARITIES, compare_pairs
from xentail.wordnet.senses import disambiguate


def parse_words(tagged_text):
    """Parse a string such as "cat/NOUN the/DET". Only "the" is a stop word."""
    tagged = (entry.split("/") for entry in tagged_text.split())
    return [Word(text, text.lower(), pos, text == "the") for text, pos in tagged]


def compute_features(wordnet, text, hypothesis):
    (comparison,) = compare_pairs(wordnet, [(parse_words(text), parse_words(hypothesis))])
    return dict(zip(FEATURE_NAMES, comparison.values, strict=True))


def test_compare_pairs_normalizes_by_longer_side_or_mean_length(wordnet):
    feature_values = compute_features(
        wordnet, "the/DET carnivore/NOUN Xqz/PROPN red/ADJ", "placental/NOUN Xqz/PROPN"
    )
    assert feature_values["path"] == pytest.approx((1 / 2 + 1) / 3)
    assert feature_values["leacock_chodorow"] == pytest.approx((-log(2 / 38) - log(1 / 38)) / 3)
    assert feature_values["wu_palmer"] == pytest.approx((2 * 11 / (1 + 0 + 2 * 11) + 1) / 3)
    assert feature_values["semsim"] == pytest.approx(2 * (2 * 10 / (11 + 10) + 1) / (3 + 2))


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("Xqz/PROPN", "xqz/NOUN"),
        ("1984/NUM", "1984/NUM"),
        ("attack/NOUN", "attack/VERB"),
        ("rapidly/ADV", "speedily/ADV"),
        ("quagga/NOUN", "quagga/NOUN"),  # in WordNet, but not in the corpus
    ],
)
def test_compare_pairs_returns_maximum_for_same_word(wordnet, text, hypothesis):
    assert list(compute_features(wordnet, text, hypothesis).values()) == pytest.approx(
        [*MAX_SIMILARITIES.values()]
    )


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [("Xqz/PROPN", "Zqx/PROPN"), ("dog/NOUN", "run/VERB"), ("", "dog/NOUN"), ("the/DET", "")],
)
def test_compare_pairs_returns_zero_for_unrelated_or_empty_side(wordnet, text, hypothesis):
    assert set(compute_features(wordnet, text, hypothesis).values()) == {0}


def test_compare_pairs_aligns_each_word_once(wordnet):
    assert compute_features(wordnet, "dog/NOUN red/ADJ", "dog/NOUN dog/NOUN")["path"] == 1 / 2


VOCABULARY = parse_words(
    "dog/NOUN bank/NOUN money/NOUN river/NOUN entity/NOUN run/VERB walk/VERB big/ADJ Paris/PROPN "
    f"the/DET 7/NUM 東京/PROPN {'x' * 100}/NOUN"
)
SIDE = st.lists(st.sampled_from(VOCABULARY), max_size=6)


@given(st.lists(st.tuples(SIDE, SIDE), max_size=5))
def test_compare_pairs_is_bounded_symmetric_and_batch_invariant(wordnet, pairs):
    single_values = [
        next(compare_pairs(wordnet, [(hypothesis, premise)])).values
        for premise, hypothesis in pairs
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(features, "CELL_BATCH_SIZE", 20)
        batch_values = [comparison.values for comparison in compare_pairs(wordnet, pairs)]
    np.testing.assert_allclose(batch_values, single_values)
    for row in batch_values:
        assert all(
            0 <= value <= maximum + 1e-9
            for value, maximum in zip(row, MAX_SIMILARITIES.values(), strict=True)
        )


@pytest.mark.parametrize(
    ("sentence", "lemma", "sense"),
    [
        ("The bank holds the mortgage and accepts deposits.", "bank", "bank.n.02"),
        ("They pulled the canoe up on the river bank.", "bank", "bank.n.01"),
        ("Quickly, the mouse.", "mouse", "mouse.n.01"),
        ("Click the mouse to move the cursor on the computer screen.", "mouse", "mouse.n.04"),
        ("John signed the treaty.", "john", "john.n.02"),
    ],
)
def test_disambiguate_selects_sense_by_gloss_overlap(wordnet, sentence, lemma, sense):
    context = [
        word for word in extract_words(parse_texts([sentence], syntax=False)[0]) if not word.is_stop
    ]
    (senses,) = disambiguate(wordnet, [context])
    assert senses[[word.lemma for word in context].index(lemma)] == wordnet.synset(sense)


@pytest.mark.parametrize("name", ["dog", "dog.n.00", "dog.n.99", "xqz.n.01"])
def test_synset_rejects_unknown_name(wordnet, name):
    with pytest.raises(InputError, match="no synset"):
        wordnet.synset(name)
