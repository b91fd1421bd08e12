"""Extracts the claim from an answer's sentence by removing citations and attributions.

No source entails "according to the passages", and a citation's number is not a quantity.
"""

import re

from xentail.text.composition import compose_text
from xentail.text.ordinals import starts_with_ordinal_date
from xentail.verification.citations import remove_citations

_SOURCE_NOUNS = (
    r"passages?|contexts?|texts?|sources?|documents?|information|excerpts?"
    r"|pasajes?|contextos?|textos?|fuentes?|documentos?|información|fragmentos?"
    r"|passagen?|kontexts?|texten?|quellen?|dokumenten?|informationen|abschnitten?"
    r"|contextes?|textes?|informations|extraits?"
    r"|passaggio?|contesto|test[oi]|font[ei]|documenti|informazioni"
    r"|passagens?|passagem|trechos?|fontes|informações"
)
_QUALIFIERS = (
    r"the|this|these|given|provided|available|above|retrieved|in"
    r"|el|la|los|las|del|(?:proporcionad|dad|suministrad|fornecid)[oa]s?|disponibles?"
    r"|de[mnr]|(?:gegebenen|bereitgestellten|vorliegenden)"
    r"|les?|fournie?s?|donnée?s?|il|i|fornit[aeio]|[oa]s?"
)
_NUMBERS = r"\[?\d{1,2}\]?(?:(?:, ?| ?[-–] ?| (?:and|y|e|et|und) )\[?\d{1,2}\]?){0,9}"
_SOURCE_PHRASE = (
    rf"(?:(?:{_QUALIFIERS}) ){{0,4}}(?:{_SOURCE_NOUNS})"
    rf"(?: (?:{_QUALIFIERS}|{_SOURCE_NOUNS})\b){{0,4}}"
)
_ATTRIBUTION = (
    r"according to|based on|as (?:stated|mentioned|described|noted|indicated) in"
    r"|según(?: se (?:menciona|indica) en)?|de acuerdo (?:con|a)|basándo[ms]e en|con base en"
    r"|basado en|como se (?:menciona|indica) en|laut|gemäß|basierend auf"
    r"|selon|d['’]après|secondo|in base a(?:l|lle|i)?|segundo|de acordo com"
)
_REPORTING_VERB = (
    r"(?:also )?(?:states?|says?|mentions?|indicates?|notes?|explains?) that"
    r"|(?:también )?(?:dicen?|mencionan?|indican?|afirman?|señalan?|explican?) que"
)
_SOURCE_REFERENCE = rf"{_SOURCE_PHRASE}(?: {_NUMBERS})?"
_LIST_MARKER = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) (?=\D)")
_NON_CLAIM_PATTERN = re.compile(
    r"(?<!\w)\*\*|\*\*(?!\w)"
    rf"|^(?:{_ATTRIBUTION}) {_SOURCE_REFERENCE} ?[,:] ?|^(?:laut|gemäß) {_SOURCE_REFERENCE} "
    rf"|^{_SOURCE_REFERENCE} (?:{_REPORTING_VERB}) "
    rf"|, (?:{_ATTRIBUTION}) {_SOURCE_REFERENCE}(?:,|(?=\.?$))"
    rf"| ?[(\[](?:(?:{_ATTRIBUTION}) )?(?:{_SOURCE_PHRASE}|doc):? ?{_NUMBERS}[)\]]"
    r"| ?【[^】]{0,20}†[^】]{0,60}】",
    re.IGNORECASE,
)


def strip_citations(sentence: str, source_text: str = "") -> str:
    """Remove citations, attributions, list markers and bold markers from a sentence.

    Args:
        sentence: The sentence.
        source_text: The premise, which helps to distinguish citations from bracketed values.

    Returns:
        The stripped sentence in NFC, or the whole sentence if no letter or digit would remain.
    """
    sentence = " ".join(compose_text(sentence).split())
    # The day of "3. Oktober" is not a list marker.
    marker = None if starts_with_ordinal_date(sentence) else _LIST_MARKER.match(sentence)
    claim = _NON_CLAIM_PATTERN.sub("", sentence[marker.end() if marker else 0 :])
    claim = remove_citations(claim, source_text).strip()
    return claim if any(map(str.isalnum, claim)) else sentence
