"""Matching of the Unicode scripts in a text against the scripts of a language."""

from functools import cache

import regex

# Scripts that a language uses besides the one in CLDR's likely subtags.
_SECONDARY_SCRIPTS = {
    **dict.fromkeys(("az", "bs", "sh", "tk", "uz"), "Cyrl"),
    **dict.fromkeys(("crh", "gom", "hif", "kk", "sr", "tt"), "Latn"),
    **dict.fromkeys(("ku", "ms", "pa"), "Arab"),
}
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HAN = regex.compile(r"\p{Han}")
# Chinese text may quote a few kana, but Japanese prose has far more than this per Han character.
_MAX_CHINESE_KANA_RATIO = 0.2


def matches_script(text: str, language: str) -> bool:
    """Return whether `text` contains the letters that `language` is written with."""
    if language not in ("ja", "zh"):
        return bool(_compile_script_pattern(language).search(text))
    han_characters = "".join(_HAN.findall(text))
    if kana_count := len(_KANA.findall(text)):
        return language == "ja" or kana_count < _MAX_CHINESE_KANA_RATIO * len(han_characters)
    return bool(han_characters) and _has_japanese_forms(han_characters) == (language == "ja")


def _has_japanese_forms(han_characters: str) -> bool:
    """Return whether the characters fit Japan's character set, and neither Chinese one."""
    japanese, *chinese = (
        b"?" not in han_characters.encode(charset, errors="replace")
        for charset in ("shift_jis", "gb2312", "big5")
    )
    return japanese and not any(chinese)


@cache
def _compile_script_pattern(language: str) -> regex.Pattern[str]:
    from babel.core import get_global

    likely_subtags = get_global("likely_subtags")
    alias = get_global("language_aliases").get(language, language).partition("_")[0]
    locale = likely_subtags.get(language) or likely_subtags.get(alias) or "und_Latn"
    script = locale.split("_")[1].replace("Kore", "Hang")
    return regex.compile(
        rf"[\p{{Script={script}}}\p{{Script={_SECONDARY_SCRIPTS.get(language, script)}}}]"
    )
