import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from xentail.datatypes import Span
from xentail.text.composition import OffsetMap, compose_text, restore_spans
from xentail.text.length import estimate_text_length
from xentail.text.sentences import split_sentences
from xentail.text.spans import project_spans

# U+095B expands under NFC, and U+212B is replaced by another single character.
TEXTS = st.text("aé ệ한が\u0301\u0323\u095b\u212b.\r\n", max_size=30)


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS, min_size=2, max_size=4), st.sampled_from(["NFD", None]))
def test_offset_map_maps_word_boundaries(words, form):
    words = [unicodedata.normalize(form, word) if form else word for word in words]
    prefix, source = " ".join(words[:-1]), " ".join(words)
    assert OffsetMap(source).get_source_offset(len(compose_text(prefix))) == len(prefix)


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_split_sentences_and_length_ignore_normalization_form(text):
    composed, decomposed = compose_text(text), unicodedata.normalize("NFD", text)
    sentences = split_sentences(decomposed)
    assert all(decomposed[item.start : item.end] == item.text for item in sentences)
    assert [compose_text(item.text) for item in sentences] == [
        item.text for item in split_sentences(composed)
    ]
    assert estimate_text_length(decomposed) == estimate_text_length(composed)


def test_restore_and_project_spans_include_combining_marks():
    source, span = "Un e\u0301te\u0301 sec", Span(3, 6, "été", 0.5)
    expected = (Span(3, 8, "e\u0301te\u0301", 0.5),)
    assert restore_spans([span], source) == expected
    assert project_spans([span], "Un été", source) == expected
