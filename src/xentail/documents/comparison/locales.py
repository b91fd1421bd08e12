"""Recognition of locale codes in paths and in the headers of localization files."""

import re
from pathlib import PurePath

from xentail.errors import InputError
from xentail.text.languages import normalize_language

_LOCALE_PATTERN = re.compile(r"[a-z]{2}(?:[-_](?:[a-z]{2,4}|\d{3})){0,2}", re.IGNORECASE)


def parse_locale(code: str) -> str | None:
    """Return the language of a `code` such as "es" or "pt-BR", or None if it is not a locale."""
    return parse_declared_language(code) if _LOCALE_PATTERN.fullmatch(code) else None


def parse_declared_language(locale: str | None) -> str | None:
    """Return the language of the `locale` in a header, or None if it is absent or invalid."""
    try:
        return normalize_language(locale.partition("@")[0]) if locale else None
    except InputError:  # "node.js.md", or the placeholder of a template
        return None


def infer_path_languages(a: str, b: str) -> tuple[str | None, str | None]:
    """Return the languages that the differing parts of paths `a` and `b` name.

    Directories and suffixes count, as in `es/index.md`, `index.es.md` and `app_es.arb`. A whole
    file name counts only if both are locales, because `mt.txt` next to `src.txt` is not Maltese.
    Equal paths are a bilingual file, such as `es.po` or `es/LC_MESSAGES/app.po`, whose
    source is English by gettext's convention.
    """
    paths = PurePath(a), PurePath(b)
    if a == b:
        path = paths[0]
        is_gettext_layout = path.parent.name == "LC_MESSAGES"
        return "en", parse_locale(path.parent.parent.name if is_gettext_layout else path.stem)
    stems = [parse_locale(path.stem) for path in paths]
    if all(stems) and stems[0] != stems[1]:
        return stems[0], stems[1]
    a_parts, b_parts = (
        [*path.parent.parts, PurePath(path.stem).suffix[1:], _get_locale_suffix(path, other)]
        for path, other in (paths, paths[::-1])
    )

    def find_language(parts: list[str], other_parts: list[str]) -> str | None:
        distinct_parts = (part for part in reversed(parts) if part not in other_parts)
        return next(filter(None, map(parse_locale, distinct_parts)), None)

    return find_language(a_parts, b_parts), find_language(b_parts, a_parts)


def _get_locale_suffix(path: PurePath, other: PurePath) -> str:
    """Return the "es" of `app_es.arb`, if `other` is `app.arb` or `app_en.arb`."""
    name, other_name = (re.sub("[-_]en$", "", item.stem) for item in (path, other))
    if name != path.stem:
        return "en"
    return (
        name[len(other_name) + 1 :] if name.startswith((f"{other_name}_", f"{other_name}-")) else ""
    )
