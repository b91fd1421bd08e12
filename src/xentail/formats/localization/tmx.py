"""The reader of TMX translation memories."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from xentail.formats.localization.units import TranslationUnit
from xentail.formats.localization.xml_tree import extract_message, parse_xml


def read_tmx(content: str, name: str) -> Iterator[TranslationUnit]:
    """Yield a unit for each target language of each `<tu>`.

    The source is the variant in the `srclang` language, or else the first variant.
    """
    root = parse_xml(content, name, "tmx")
    default_language = next((header.get("srclang", "") for header in root.findall("header")), "")
    for unit in root.iter("tu"):
        if not (variants := unit.findall("tuv")):
            continue
        source = _select_source(variants, unit.get("srclang", default_language).casefold())
        message = extract_message(source.find("seg"))
        if len(variants) == 1:
            yield TranslationUnit(unit.get("tuid"), message, None, source.get("lang"))
        for target in variants:
            if target is not source:
                yield TranslationUnit(
                    unit.get("tuid"),
                    message,
                    extract_message(target.find("seg")),
                    source.get("lang"),
                    target.get("lang"),
                )


def _select_source(variants: list[Element], locale: str) -> Element:
    """Prefer the exact `locale`, and then its language in any region."""

    def rank_variant(variant: Element) -> tuple[bool, bool]:
        variant_locale = variant.get("lang", "").casefold()
        return variant_locale == locale, variant_locale.split("-")[0] == locale.split("-")[0]

    return max(variants, key=rank_variant)
