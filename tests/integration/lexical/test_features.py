import pytest

from xentail.lexical import FEATURE_NAMES
from xentail.lexical.features import compare_texts
from xentail.lexical.measures import all_measures
from xentail.wordnet.index import load_wordnet


@pytest.fixture
def compute_features(prepare_text):
    def compute_named_features(text, hypothesis):
        comparison = compare_texts(load_wordnet(), prepare_text(text), prepare_text(hypothesis))
        return dict(zip(FEATURE_NAMES, comparison.values, strict=True))

    return compute_named_features


def test_compare_texts_returns_expected_features(compute_features):
    features = compute_features(
        "Mary bought a red automobile in Paris.", "Mary bought a car in London."
    )
    measures = all_measures("mary buy car london", "mary buy red automobile paris")
    assert features == pytest.approx(
        {
            "ngram": (2 / 4 + 1 / 3 + 0 / 2) / 3,
            "text_similarity": sum(measures.values()),
            "part_of_speech": 2 / 4,
            "named_entity": 1 / 2,
            "chunk": 2,  # "Mary" matches exactly, and "car" by synonym.
        }
    )


def test_ngram_feature_uses_resolved_pronouns(compute_features):
    assert compute_features("Mary met John. He sells boats.", "John sells boats.")["ngram"] == 1
    assert compute_features("Mary met John. She sells boats.", "John sells boats.")["ngram"] == 0.5


def test_ngram_feature_ignores_missing_trigrams(compute_features):
    assert compute_features("The old dogs barked.", "The dogs barked.")["ngram"] == 1


def test_entity_feature_is_one_without_entities(compute_features):
    assert compute_features("Mary sleeps.", "The dog barks.")["named_entity"] == 1


def test_part_of_speech_feature_distinguishes_noun_from_verb(compute_features):
    assert compute_features("They will attack.", "It was an attack.")["part_of_speech"] == 0


def test_chunk_feature_requires_all_words_in_one_chunk(compute_features):
    assert (
        compute_features("A red door and a blue car stood there.", "The red car stood there.")[
            "chunk"
        ]
        == 0
    )
