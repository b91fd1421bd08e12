"""The source languages of a Marian model that was trained on a group of languages."""

import re
from pathlib import Path

from xentail.errors import SetupError
from xentail.translation.backends.neural import parse_language_code

# OPUS-MT's own group names. Its other groups are ISO 639-5 codes, which a model card expands.
_NAMED_GROUPS = {
    "ROMANCE": "an ca co es fr frp fur gl it la lad lij lld lmo mwl nap oc pt rm ro sc scn vec wa",
    "NORTH_EU": "af da de fo fy is nl nn no sv",
    "SCANDINAVIA": "da fo is nn no sv",
    "SAMI": "se sma smj smn sms",
    "NORWAY": "nn no",
    "CELTIC": "br cy ga gd gv kw",
}
_SOURCE_LINE = re.compile(r"^\W*source language(?:s|\(s\))\W*:(.*)", re.IGNORECASE | re.MULTILINE)
_UNDERSCORE_LIST = re.compile(r"[a-z]{2}(?:_[a-z]{2})+")  # as in en_el_es_fi


def read_source_group(model_name: str, source_lang: str | None, directory: Path) -> list[str]:
    """Return the language codes in a group, or an empty list if `source_lang` is not a group.

    Args:
        model_name: The model's name, for error messages.
        source_lang: The value of `source_lang` in the model's `tokenizer_config.json`.
        directory: The checkpoint's directory. Its `README.md` can list the source languages.

    Raises:
        SetupError: If `source_lang` is a group whose languages are not listed.
    """
    if not source_lang:
        return []
    if source_lang in _NAMED_GROUPS:
        return _parse_language_codes(_NAMED_GROUPS[source_lang])
    if _UNDERSCORE_LIST.fullmatch(source_lang):
        return _parse_language_codes(source_lang.replace("_", " "))
    if "+" in source_lang:
        return _parse_language_codes(source_lang)
    if parse_language_code(source_lang):
        return []
    readme_path = directory / "README.md"
    readme = readme_path.read_text("utf-8", errors="replace") if readme_path.exists() else ""
    languages = _parse_language_codes(" ".join(_SOURCE_LINE.findall(readme)))
    if not languages and source_lang != "mul":
        raise SetupError(
            f"{model_name} has the source_lang {source_lang!r}, and its README.md does not list "
            "that group's languages. In a local copy of the model, set source_lang in "
            "tokenizer_config.json to codes joined by '+', such as 'es+it'."
        )
    return languages


def _parse_language_codes(text: str) -> list[str]:
    return sorted(
        {code for name in re.findall(r"\w+", text) if (code := parse_language_code(name))}
    )
