"""The reader of XLIFF 1.2 and 2."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from xentail.formats.localization.units import TranslationUnit
from xentail.formats.localization.xml_tree import extract_message, parse_xml


def read_xliff(content: str, name: str) -> Iterator[TranslationUnit]:
    """Yield a unit for each `<trans-unit>` of version 1.2, or each `<segment>` of version 2."""
    root = parse_xml(content, name, "xliff")
    for file in root.findall("file"):
        for unit, is_translatable in _find_units(file, True):
            segments = unit.findall("segment") or [unit]
            unit_id = unit.get("resname") or unit.get("name") or unit.get("id")
            for number, segment in enumerate(segments, 1):
                yield TranslationUnit(
                    f"{unit_id}/{segment.get('id', number)}" if len(segments) > 1 else unit_id,
                    extract_message(segment.find("source")),
                    extract_message(segment.find("target")),
                    file.get("source-language") or root.get("srcLang"),
                    file.get("target-language") or root.get("trgLang"),
                    is_translatable=is_translatable,
                )


def _find_units(element: Element, is_translatable: bool) -> Iterator[tuple[Element, bool]]:
    """Yield each unit with its `translate` attribute, which is inherited."""
    is_translatable = element.get("translate", "yes" if is_translatable else "no") != "no"
    if element.tag in ("trans-unit", "unit"):
        yield element, is_translatable
    else:
        for child in element:
            yield from _find_units(child, is_translatable)
