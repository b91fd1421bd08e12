"""Pronoun-noun agreement: the morphological filter of Lappin and Leass."""

from functools import cache
from typing import TYPE_CHECKING

from xentail.resources.baseline_data import FIRST_NAMES
from xentail.wordnet.index import WordNet

if TYPE_CHECKING:
    from spacy.tokens import Token

HE, SHE, IT, THEY = (frozenset([pronoun]) for pronoun in ("he", "she", "it", "they"))

THIRD_PERSON = {
    **dict.fromkeys(["he", "him", "his", "himself"], HE),
    **dict.fromkeys(["she", "her", "hers", "herself"], SHE),
    **dict.fromkeys(["it", "its", "itself"], IT),
    **dict.fromkeys(["they", "them", "their", "theirs", "themselves"], THEY),
}

# Titles and nouns whose gender cannot be derived from WordNet's hierarchy.
_MALE_NOUNS = """mr sir lord king prince duke emperor pope father dad son brother uncle nephew
    husband grandfather grandson widower monk waiter chairman spokesman businessman congressman"""
_FEMALE_NOUNS = """mrs ms miss dame queen princess duchess empress mother mom mum daughter sister
    aunt niece grandmother granddaughter nun waitress actress chairwoman spokeswoman
    businesswoman"""
_PRONOUNS_BY_NOUN = dict.fromkeys(_MALE_NOUNS.split(), HE) | dict.fromkeys(
    _FEMALE_NOUNS.split(), SHE
)

_PRONOUNS_BY_HYPERNYM = {
    "male.n.02": HE,
    "female.n.02": SHE,
    "person.n.01": HE | SHE,
    "social_group.n.01": IT | THEY,
}


def agreeing_pronouns(wordnet: WordNet, noun: Token) -> frozenset[str]:
    """Find the pronouns that agree with a noun in number, gender and animacy.

    Args:
        wordnet: The WordNet index.
        noun: The head of a noun phrase.

    Returns:
        A subset of "he", "she", "it" and "they".
    """
    if noun.pos_ == "PROPN" or noun.ent_type_ == "PERSON":
        return _get_name_pronouns(noun)
    if noun.tag_ == "NNS" or noun.lower_ == "people":
        return THEY
    if gender := _PRONOUNS_BY_NOUN.get(noun.lower_):
        return gender
    for sense in wordnet.get_senses(noun.lemma_.lower(), "n")[:1]:
        for hypernym, pronouns in _PRONOUNS_BY_HYPERNYM.items():
            if wordnet.has_ancestor(sense, wordnet.synset(hypernym)):
                return pronouns
    return IT


def _get_name_pronouns(noun: Token) -> frozenset[str]:
    if noun.ent_type_ not in ("PERSON", ""):
        # Organizations and countries are "it" or "they", whatever their grammatical number.
        return IT | THEY if noun.tag_ == "NNPS" or noun.ent_type_ == "ORG" else IT
    if noun.tag_ == "NNPS":
        return THEY
    titles_and_names = [
        token for token in noun.subtree if token.i < noun.i and token.dep_ == "compound"
    ]
    # The head is a first name only if it has no modifier: "Mr. Kelly" and "Dr. Kelly" have none.
    for part in titles_and_names or [noun]:
        word = part.lower_.rstrip(".")
        if gender := _PRONOUNS_BY_NOUN.get(word) or _load_first_names().get(word):
            return gender
    return HE | SHE if noun.ent_type_ else HE | SHE | IT


@cache
def _load_first_names() -> dict[str, frozenset[str]]:
    directory = FIRST_NAMES.require_directory()
    names: dict[str, frozenset[str]] = {}
    for file_name, gender in ("male.txt", HE), ("female.txt", SHE):
        for name in (directory / file_name).read_text(encoding="latin-1").lower().split():
            names[name] = names.get(name, gender) | gender
    return names
