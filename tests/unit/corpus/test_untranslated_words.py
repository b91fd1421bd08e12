import pytest

from xentail.corpus.untranslated_words import find_untranslated_words

pytestmark = pytest.mark.integration  # Slow.


@pytest.mark.parametrize(
    ("source", "target", "original", "translation", "expected"),
    [
        ("es", "en", "Nevó los ultimos días.", "It snowed the ultimos days.", ["ultimos"]),
        ("es", "en", "Nevó los últimos días.", "It snowed the ultimos days.", ["ultimos"]),
        ("es", "en", "Ana vive en casa.", "Ana lives in casa.", ["casa"]),
        ("it", "en", "La nave affondò.", "The ship affondò.", ["affondò"]),
        ("de", "en", "Das Mädchen schläft.", "The Mädchen sleeps.", ["Mädchen"]),
        ("zh", "en", "猫在沙发上。", "The cat is on the 沙发.", ["沙发"]),
        ("en", "ru", "The cat sleeps.", "Кошка sleeps.", ["sleeps"]),
        ("en", "zh", "The cat sleeps.", "猫在sleeps。", ["sleeps"]),
        ("eu", "en", "Katua etxean dago.", "The cat is etxean.", ["etxean"]),
        ("es", "en", "El hotel es ideal.", "The hotel is ideal.", []),
        ("en", "it", "The computer is online.", "Il computer è online.", []),
        ("es", "en", "Joaquín vio el Museo del Prado.", "Joaquín saw the Museo del Prado.", []),
        ("de", "en", "Müller wohnt in Köln.", "Müller lives in Cologne.", []),
        ("en", "es", "The Bank of England acts.", "El Bank of England actúa.", []),
        ("en", "es", 'He sang "let it be with you".', "Cantó «let it be with you».", []),
        ("en", "es", "Open `with` or about.html.", "Abre `with` o about.html.", []),
        ("zh", "en", "北京很大。", "Beijing (北京) is large.", []),
    ],
    ids=[
        "misspelled_word",
        "stripped_accent",
        "common_word",
        "italian_verb",
        "german_noun",
        "chinese_source",
        "russian_target",
        "chinese_target",
        "no_frequency_list",
        "cognates",
        "loanwords",
        "name_particle",
        "german_name",
        "english_name",
        "quotation",
        "code_and_file_name",
        "gloss",
    ],
)
def test_finder_reports_source_words_but_not_names_or_cognates(
    source, target, original, translation, expected
):
    assert find_untranslated_words(original, translation, [source], target) == expected


def test_finder_reports_pivot_language_word():
    words = find_untranslated_words("Il villaggio brucia.", "The aldea burns.", ["it", "es"], "en")
    assert words == ["aldea"]
