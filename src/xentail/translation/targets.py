"""Validation of target language tags."""

import re

from babel.core import get_global

from xentail.errors import InputError
from xentail.text.languages import get_language_name, normalize_language

# The variants that some backend offers, with their English names.
REGIONAL_VARIANTS = {
    "pt-PT": "European Portuguese",
    "en-GB": "British English",
    "fr-CA": "Canadian French",
}
# The variants that a backend writes by default, unless it lists them in `target_variants`.
DEFAULT_VARIANTS = ("pt-BR",)


def get_script(language_tag: str) -> str | None:
    """Return the ISO 15924 script that a BCP 47 tag states, or that CLDR infers for it."""
    language, *subtags = re.split("[-_]", language_tag.strip().lower())
    if scripts := [subtag for subtag in subtags if len(subtag) == 4 and subtag.isalpha()]:
        return scripts[0].title()
    likely_tags = get_global("likely_subtags")
    keys = [*(f"{language}_{subtag.upper()}" for subtag in subtags), language]
    return next((likely_tags[key].split("_")[1] for key in keys if key in likely_tags), None)


def get_regional_variant(language_tag: str) -> str | None:
    """Return the regional or default variant that a tag selects: "pt-PT" for pt-PT or pt-AO."""
    language, *subtags = re.split("[-_]", language_tag.strip())
    locales = [f"{language.lower()}_{subtag.upper()}" for subtag in subtags]
    parents = [get_global("parent_exceptions").get(locale, "") for locale in locales]
    tags = (locale.replace("_", "-") for locale in locales + parents)
    return next((tag for tag in tags if tag in (*REGIONAL_VARIANTS, *DEFAULT_VARIANTS)), None)


def normalize_target_language(language_tag: str) -> str:
    """Return the ISO 639 code for `language_tag`.

    Raises:
        InputError: If the tag asks for a script that the code alone would not produce.
    """
    language = normalize_language(language_tag)
    requested_script, default_script = get_script(language_tag), get_script(language)
    if requested_script and default_script and requested_script != default_script:
        raise InputError(
            f"Cannot translate into {language_tag!r}: translators write "
            f"{get_language_name(language)} in the script {default_script}, "
            f"not {requested_script}. Use {language!r} as the target."
        )
    return language
