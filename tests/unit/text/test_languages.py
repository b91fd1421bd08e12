import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xentail.errors import InputError
from xentail.text.languages import (
    detect_foreign_language,
    detect_language,
    guess_language,
    normalize_language,
)

SENTENCES = {
    "en": "An animal is asleep.",
    "es": "El gato duerme en el sofá.",
    "it": "Il gatto dorme sul divano.",
    "pt": "O gato não dorme no sofá.",
    "ca": "El gat dorm al sofà de casa seva.",
    "gl": "Onte choveu moito e os nenos non foron á escola.",
    "fr": "Le chat dort sur le canapé.",
    "de": "Die Katze schläft.",
    "ru": "Кошка сейчас спит дома.",
    "bg": "Котката спи на дивана.",
    "ar": "القطة نائمة على الأريكة.",
    "ur": "بلی صوفے پر سو رہی ہے۔",
    "hi": "बिल्ली सोफे पर सो रही है।",
    "sw": "Serikali imetangaza bajeti mpya.",
    "ja": "猫がソファで寝ている。",
    "zh": "猫在沙发上睡觉。",
    "th": "แมวนอนอยู่บนโซฟา",
}


@pytest.mark.parametrize(("language", "text"), SENTENCES.items())
def test_detect_language_ignores_formatting_of_short_sentence(language, text):
    wrapped, with_url = text.replace(" ", "\n"), f"{text} https://example.org/the/news"
    for variant in text, text.upper(), unicodedata.normalize("NFD", text), wrapped, with_url:
        assert detect_language(variant) == language


@pytest.mark.parametrize(
    ("language", "text"),
    [
        *(("zh", text) for text in ("他昨天没有来。", "我不知道。", "這是我的書。", "好")),
        *(("ja", text) for text in ("はい", "ランプ", "東京駅発", "本日休業です")),
        *(("ko", text) for text in ("네", "학교에 갔다.")),
        ("el", "Ναι"),
        ("sr", "Влада Србије је јуче усвојила нови закон."),
    ],
)
def test_detect_language_follows_script_for_short_text(language, text):
    assert detect_language(text) == language


@settings(derandomize=True)
@given(st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FA5), min_size=1))
def test_detect_language_returns_chinese_or_japanese_for_han_only_text(text):
    assert detect_language(f"{text}。") in ("zh", "ja")


@settings(derandomize=True)
@given(st.text("abcdefghijklmnopqrstuvwxyz ", min_size=1))
def test_guess_language_excludes_other_scripts_for_latin_text(text):
    assert guess_language(text) not in ("zh", "ja", "ko", "ru", "ar", "el", "hi", "th")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The shop is closed on Sundays and holidays.", "en"),
        ("Le magasin est fermé le dimanche.", "fr"),
        ("La tienda cierra los domingos y festivos.", None),
        ("Happy Hour.", None),
    ],
)
def test_detect_foreign_language_reports_only_clear_switch(sentence, expected):
    assert detect_foreign_language(sentence, "es") == expected


@pytest.mark.parametrize(
    ("sentence", "text_language", "expected"),
    [
        ("Магазинът е затворен в неделя.", "en", "bg"),
        ("Die Werkstatt bleibt am Sonntag geschlossen.", "sw", "de"),
        ("Watoto walienda sokoni kununua matunda jana.", "en", "sw"),
        ("Duka litafungwa siku ya Jumapili asubuhi.", "fr", "sw"),
        ("Aktualizowanie podmodułów zakończone niepowodzeniem", "pl", None),
        ("国立大学法人化", "ja", None),
        ("Toko itu tutup pada hari Minggu dan hari libur.", "ms", None),
    ],
)
def test_detect_foreign_language_uses_script_and_word_frequencies(
    sentence, text_language, expected
):
    assert detect_foreign_language(sentence, text_language) == expected


def test_detect_language_ignores_foreign_names():
    assert detect_language("Giuseppe Garibaldi was born in Nice.") == "en"
    assert detect_language("Winston Churchill murió en Londres.") == "es"


def test_detect_language_samples_beyond_start_of_long_text():
    text = "All rights reserved by the publisher. " * 8 + "El gato duerme en la casa. " * 200
    assert detect_language(text) == "es"


@pytest.mark.parametrize("text", ["", " ", "42", "3.5 %", "😀", "https://example.org"])
def test_detect_language_returns_none_without_words(text):
    assert detect_language(text) is guess_language(text) is None


def test_guess_language_returns_code_below_confidence_threshold():
    assert detect_language("Nokia") is None
    assert guess_language("Nokia")


@given(st.text(st.characters(exclude_categories=())))
def test_detect_language_returns_normalized_code_or_none(text):
    language = detect_language(text)
    assert language is None or normalize_language(language) == language


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        *(("ES", "es"), (" spa ", "es"), ("Spanish", "es"), ("pt-BR", "pt"), ("zh_Hant", "zh")),
        *(("ger", "de"), ("iw", "he"), ("nb", "no"), ("fil", "tl"), ("en_US.UTF-8", "en")),
    ],
)
def test_normalize_language_accepts_codes_and_names(argument, expected):
    assert normalize_language(argument) == expected


@pytest.mark.parametrize("argument", ["", "xx", "und", "Elvish", "../es"])
def test_normalize_language_rejects_unknown_language(argument):
    with pytest.raises(InputError, match="not a language code"):
        normalize_language(argument)
