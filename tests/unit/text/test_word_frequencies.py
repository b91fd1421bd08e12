import pytest

from xentail.text.word_frequencies import get_word_frequency, get_zipf_frequency


def test_get_zipf_frequency_ranks_word_higher_in_its_language():
    assert get_zipf_frequency("Perro", "es") > get_zipf_frequency("Perro", "en") + 1


@pytest.mark.parametrize("get_frequency", [get_word_frequency, get_zipf_frequency])
def test_frequency_lookup_distinguishes_unlisted_word_from_unlisted_language(get_frequency):
    assert get_frequency("qzxwvk", "es") == 0
    assert get_frequency("perro", "xx") is None
