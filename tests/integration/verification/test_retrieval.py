import numpy as np
import pytest

from xentail.verification.retrieval import SentenceIndex


@pytest.fixture(scope="module")
def encode(direct_judge):
    return direct_judge.verifier.indexer.encoder.encode


def test_encode_maps_translations_to_similar_vectors(encode):
    english, *others = encode(["The cat is asleep.", "Кошка спит.", "猫在睡觉。", "Taxes rose."])
    assert [english.vector @ other.vector > 0.8 for other in others] == [True, True, False]


def test_encode_is_batch_invariant(encode):
    (unbatched,), (_, batched, _) = (
        encode(["A cat."]),
        encode(["No.", "A cat.", "A longer one too."]),
    )
    assert np.array_equal(unbatched.vector, batched.vector)


def test_encode_embeds_every_word_of_long_text(encode):
    (embedding,) = encode(["the volcano " * 200])
    assert embedding.word_vectors.shape == (400, 384)
    assert embedding.word_weights[0] < 0.1 < 0.7 < embedding.word_weights[-1]


@pytest.mark.parametrize("text", ["...", "\u200b", "\x00", "🙂"])
def test_encode_accepts_text_without_words(encode, text):
    assert np.isfinite(encode([text])[0].word_vectors).all()


def test_retrieve_sentences_covers_each_part_of_claim(encode):
    texts = ["Ana owns a red bicycle."] * 50 + ["It may rain.", "Ana lives in Lisbon."]
    claim = "Ana vive en Lisboa y tiene una bicicleta roja."
    retrieval = SentenceIndex(texts, encode(texts)).retrieve_sentences(claim, encode([claim])[0])
    assert sorted(retrieval.sentence_indices) == [0, 51]
