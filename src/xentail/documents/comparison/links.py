"""Comparison of link targets, apart from the parts that differ between locales."""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl, unquote, urlsplit

from xentail.documents.comparison.locales import parse_locale
from xentail.text.composition import compose_text

URL_PATTERN = re.compile(
    r"https?://(?:%\(\w++\)|[^\s<>\"'`()\[\]\u2018-\u201f\u00ab\u00bb\u3000-\uffff])++"
)

_MARKUP_LINK_PATTERN = re.compile(r"""\]\(([^()\s]++)\)|\b(?:href|src)=["']([^"'<>]++)["']""")
_PAGE_EXTENSION_PATTERN = re.compile(r"\.(?:mdx?|rst|html?)$")
_LOCALE_PARAMETERS = {"hl", "lang", "language", "locale"}


def extract_link_targets(text: str) -> list[str]:
    """Return the bare URLs of `text`, and the targets of its Markdown and HTML links."""
    targets = [markdown or html for markdown, html in _MARKUP_LINK_PATTERN.findall(text)]
    urls = URL_PATTERN.findall(_MARKUP_LINK_PATTERN.sub(" ", text))
    return targets + [url.rstrip(".,;:!?،।") for url in urls]


def find_unmatched_links(
    source: str, target: str, languages: Collection[str | None]
) -> tuple[list[str], list[str]]:
    """Return the link targets that only `source` has, and those that only `target` has."""
    a, b = (
        {normalize_link_target(link, languages): link for link in extract_link_targets(text)}
        for text in (source, target)
    )
    return [a[key] for key in a if key not in b], [b[key] for key in b if key not in a]


def normalize_link_target(target: str, languages: Collection[str | None]) -> str:
    """Return a form of `target` that is the same for each language version of a page.

    Args:
        target: A URL or a relative path.
        languages: The languages of the two versions. These and English are removed from the host,
            the path and the file name. If one is None, every language is removed.

    Returns:
        The target without its locale, scheme, page extension and fragment, which is generated from
        a translated heading. It is empty for a link within the page.
    """

    def is_locale(part: str) -> bool:
        language = parse_locale(part)
        return bool(language) and (language == "en" or language in languages or None in languages)

    try:
        url = urlsplit(target.strip())
    except ValueError:
        return target
    subdomain, _, domain = url.netloc.lower().partition(".")
    if "." in domain and is_locale(subdomain):
        if domain == "wikipedia.org":  # Article titles are translated.
            return domain
    elif subdomain != "www":
        domain = url.netloc.lower()
    path = _PAGE_EXTENSION_PATTERN.sub("", compose_text(unquote(url.path)))
    segments = [
        ".".join(part for part in segment.split(".") if part and not is_locale(part))
        for segment in path.split("/")
    ]
    parameters = [
        f"{key}={value}"
        for key, value in sorted(parse_qsl(url.query, keep_blank_values=True))
        if key not in _LOCALE_PARAMETERS
    ]
    return "/".join(part for part in (domain, *segments, *parameters) if part not in ("", "index"))
