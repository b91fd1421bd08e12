import random
from math import inf, log

import numpy as np
import pytest
from nltk.corpus import wordnet as nltk_wordnet
from nltk.corpus import wordnet_ic

from xentail.errors import InputError
from xentail.resources.baseline_data import INFORMATION_CONTENT
from xentail.wordnet import similarity
from xentail.wordnet.database import read_frequencies
from xentail.wordnet.features import MAX_SIMILARITIES
from xentail.wordnet.similarity import SensePairs

NLTK_INFINITY = 1e300
NOUN_COUNT, VERB_COUNT = 82_115, 13_767


@pytest.fixture(scope="module")
def synset_pairs():
    """10,000 pairs. Half are neighbors, because random senses share little but the root."""
    generator = random.Random(0)

    def sample_neighbor(synset):
        for _ in range(generator.randrange(5)):
            hypernyms = sorted(synset.hypernyms() + synset.instance_hypernyms())
            synset = generator.choice([synset, *hypernyms, *sorted(synset.hyponyms())[:2]])
        return synset

    frequencies = read_frequencies(INFORMATION_CONTENT.require_directory() / "ic-brown.dat")
    pairs = []
    for pos in "nv":
        offsets = [offset for kind, offset in frequencies if kind == pos]
        synsets = [
            nltk_wordnet.synset_from_pos_and_offset(pos, offset)
            for offset in generator.sample(offsets, 7500)
        ]
        pairs += zip(synsets[:2500], synsets[2500:5000], strict=True)
        pairs += [(first, sample_neighbor(first)) for first in synsets[5000:]]
    return pairs


@pytest.fixture(scope="module")
def synset_ids(wordnet, synset_pairs):
    return np.array([[wordnet.synset(synset.name()) for synset in pair] for pair in synset_pairs]).T


@pytest.fixture
def score_synsets(wordnet):
    def score_pair(measure, first, second):
        return measure(SensePairs(wordnet, wordnet.synset(first), wordnet.synset(second))).item()

    return score_pair


@pytest.mark.parametrize(
    ("measure", "method"),
    [
        (similarity.resnik, "res_similarity"),
        (similarity.lin, "lin_similarity"),
        (similarity.jiang_conrath, "jcn_similarity"),
        (similarity.path, "path_similarity"),
        (similarity.leacock_chodorow, "lch_similarity"),
    ],
)
def test_measure_agrees_with_nltk(wordnet, synset_pairs, synset_ids, measure, method):
    ic_arguments = [] if method[:3] in ("pat", "lch") else [wordnet_ic.ic("ic-brown.dat")]
    nltk_scores = [getattr(first, method)(second, *ic_arguments) for first, second in synset_pairs]
    actual = np.minimum(measure(SensePairs(wordnet, *synset_ids)), NLTK_INFINITY)
    np.testing.assert_allclose(actual, nltk_scores, rtol=1e-9, atol=1e-12)


def test_wu_palmer_agrees_with_nltk_except_for_identity_and_symmetry(
    wordnet, synset_pairs, synset_ids
):
    mismatch_count = 0
    actual = similarity.wu_palmer(SensePairs(wordnet, *synset_ids))
    for (first, second), value in zip(synset_pairs, actual, strict=True):
        if value != pytest.approx(first.wup_similarity(second)):
            mismatch_count += 1
            assert value == pytest.approx(1 if first == second else second.wup_similarity(first))
    assert 0 < mismatch_count < 400


@pytest.mark.parametrize(
    ("first", "second", "expected", "nltk_expected"),
    [
        ("dog.n.01", "dog.n.01", 1, 26 / 28),
        ("walk.v.01", "travel.v.01", 2 / 3, 2 / 5),
        ("travel.v.01", "walk.v.01", 2 / 3, 2 / 3),
    ],
)
def test_wu_palmer_differs_from_nltk_as_documented(
    score_synsets, first, second, expected, nltk_expected
):
    assert score_synsets(similarity.wu_palmer, first, second) == pytest.approx(expected)
    assert nltk_wordnet.synset(first).wup_similarity(nltk_wordnet.synset(second)) == pytest.approx(
        nltk_expected
    )


@pytest.mark.parametrize("measure", MAX_SIMILARITIES)
def test_measure_is_symmetric_and_maximal_for_identical_senses(wordnet, synset_ids, measure):
    first, second = synset_ids
    scores = measure(SensePairs(wordnet, first, second))
    assert not np.isnan(scores).any()
    assert (scores == measure(SensePairs(wordnet, second, first))).all()
    assert (scores <= measure(SensePairs(wordnet, first, first))).all()


def test_pirro_seco_uses_intrinsic_information_content(score_synsets):
    def compute_intrinsic_ic(name, taxonomy_size):
        descendants = nltk_wordnet.synset(name).closure(
            lambda synset: synset.hyponyms() + synset.instance_hyponyms()
        )
        return 1 - log(len(set(descendants)) + 1) / log(taxonomy_size)

    dog, cat, carnivore = (
        compute_intrinsic_ic(f"{lemma}.n.01", NOUN_COUNT) for lemma in ("dog", "cat", "carnivore")
    )
    assert dog == pytest.approx(1 - log(190) / log(NOUN_COUNT))
    measure = similarity.pirro_seco
    assert score_synsets(measure, "dog.n.01", "cat.n.01") == pytest.approx(
        3 * carnivore - dog - cat
    )
    assert score_synsets(measure, "dog.n.01", "dog.n.01") == 1
    # Two verbs in separate hierarchies share nothing.
    expected_score = -compute_intrinsic_ic("walk.v.01", VERB_COUNT) - compute_intrinsic_ic(
        "think.v.03", VERB_COUNT
    )
    assert score_synsets(measure, "walk.v.01", "think.v.03") == pytest.approx(expected_score)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        # entity, physical entity, object, whole, living thing, organism, animal (6), chordate,
        # vertebrate, mammal, placental, carnivore (11), feline, then cat and big cat (13).
        ("cat.n.01", "big_cat.n.01", 2 * 12 / (13 + 13)),
        ("cat.n.01", "animal.n.01", 2 * 6 / (13 + 6)),
        # A dog is at depth 8, as a domestic animal, so carnivore would give 22 / 21.
        ("dog.n.01", "cat.n.01", 1),
        ("cat.n.01", "idea.n.01", 0),
        ("entity.n.01", "entity.n.01", 1),
        # The virtual root, travel (1), walk (2), then march and stroll (3).
        ("march.v.03", "stroll.v.01", 2 * 2 / (3 + 3)),
        ("walk.v.01", "think.v.03", 0),
    ],
)
def test_semsim_returns_expected_value(score_synsets, first, second, expected):
    assert score_synsets(similarity.semsim, first, second) == pytest.approx(expected)


def test_measures_handle_root_noun_and_zero_distance(score_synsets):
    assert score_synsets(similarity.lin, "entity.n.01", "entity.n.01") == 1
    assert score_synsets(similarity.jiang_conrath, "entity.n.01", "dog.n.01") == 0
    assert score_synsets(similarity.jiang_conrath, "dog.n.01", "dog.n.01") == inf


@pytest.mark.parametrize("names", [("dog.n.01", "walk.v.01"), ("red.a.01", "red.a.01")])
def test_sense_pairs_rejects_other_parts_of_speech(score_synsets, names):
    with pytest.raises(InputError, match="two nouns or two verbs"):
        score_synsets(similarity.path, *names)
