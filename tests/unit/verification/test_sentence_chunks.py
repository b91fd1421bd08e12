import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.text.length import estimate_text_length
from xentail.verification import split_into_chunks
from xentail.verification.claim_extraction import strip_citations
from xentail.verification.sentence_chunks import MAX_CHUNK_LENGTH

RUNS = st.tuples(
    st.sampled_from(["word ", "x", "漢字", "a, ", ". ", "\n", " ", "ไทย"]), st.integers(1, 400)
)


@given(st.lists(RUNS, min_size=1, max_size=6))
def test_split_into_chunks_bounds_length_and_preserves_text(runs):
    text = "".join(piece * times for piece, times in runs)
    chunks = split_into_chunks(text, "en")
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())
    for chunk in chunks:
        assert text[chunk.start : chunk.end] == chunk.text
        assert chunk.line == 1 + text.count("\n", 0, chunk.start)
        assert estimate_text_length(chunk.text) <= 3 * MAX_CHUNK_LENGTH


def test_detect_passage_language_defers_to_text_if_short_or_explicit():
    english = "The harbour committee met on Monday and approved the plans for the new pier."
    (detected,), (explicit,) = (
        split_into_chunks("El gato duerme en el sofá.", code) for code in (None, "es")
    )
    assert detected.detect_passage_language(english) == "en"
    assert (
        detected.detect_passage_language("Marta Kowalski")
        == explicit.detect_passage_language(english)
        == "es"
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It opened in 1990 [1].", "It opened in 1990."),
        ("It opened[2][3], and closed [1, 4] later.", "It opened, and closed later."),
        ("It opened (Source 2).", "It opened."),
        ("According to the passages provided, it opened.", "it opened."),
        ("Based on the information in passage [2], it opened.", "it opened."),
        ("The context also mentions that it **opened**.", "it opened."),
        ("It opened, as stated in passages 1 and 3.", "It opened."),
        ("Según el contexto proporcionado, abrió en 1990.", "abrió en 1990."),
        ("2. Open the lid.", "Open the lid."),
    ],
)
def test_strip_citations_removes_citations_and_attributions(sentence, expected):
    assert strip_citations(sentence) == expected


@pytest.mark.parametrize(
    "sentence",
    [
        "According to the police, it opened.",
        "According to Article 5, an attack on chunk is an attack on all.",
        "Article 12 states that all may vote.",
        "Set items[1] to 2**8 in [2020].",
        "- 5 degrees is cold.",
        "[1]",
    ],
)
def test_strip_citations_keeps_claim_content(sentence):
    assert strip_citations(sentence) == sentence
