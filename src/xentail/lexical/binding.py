"""The binding constraints of Lappin and Leass, expressed over spaCy's dependency relations."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Token

SUBJECT_RELATIONS = ("nsubj", "nsubjpass")
ARGUMENT_RELATIONS = (*SUBJECT_RELATIONS, "dobj", "dative", "attr", "oprd")
PREPOSITION_RELATIONS = ("prep", "agent", "dative")

_MODAL_ADJECTIVES = frozenset(
    [
        "necessary",
        "unnecessary",
        "possible",
        "impossible",
        "certain",
        "uncertain",
        "likely",
        "unlikely",
        "important",
        "unimportant",
        "good",
        "bad",
        "useful",
        "useless",
        "advisable",
        "convenient",
        "inconvenient",
        "sufficient",
        "insufficient",
        "economical",
        "easy",
        "hard",
        "difficult",
        "desirable",
        "undesirable",
        "legal",
        "illegal",
        "clear",
        "unclear",
        "true",
        "obvious",
        "essential",
        "vital",
        "probable",
    ]
)
_COGNITIVE_VERBS = frozenset(
    [
        "recommend",
        "think",
        "believe",
        "know",
        "anticipate",
        "assume",
        "expect",
        "say",
        "report",
        "estimate",
        "hope",
    ]
)
_RAISING_VERBS = frozenset(["seem", "appear", "mean", "follow"])
_WEATHER_VERBS = frozenset(["rain", "snow", "hail", "drizzle"])


def is_pleonastic(pronoun: Token) -> bool:
    """Detect a non-referential "it", as in "it is likely that".

    Args:
        pronoun: A token of a parsed document.

    Returns:
        Whether the token is a pleonastic "it".
    """
    if pronoun.lower_ != "it":
        return False
    head = pronoun.head.head if pronoun.head.dep_ in ("aux", "auxpass") else pronoun.head
    verb = head.lemma_.lower()
    predicates = [
        child for child in head.rights if child.dep_ in ("acomp", "attr", "oprd", "ccomp")
    ]
    predicates += [head] if head.pos_ == "ADJ" else []  # "makes it hard to win"
    clauses = [
        clause
        for parent in (head, *predicates)
        for clause in parent.rights
        if clause.dep_ in ("ccomp", "xcomp", "advcl", "relcl", "acl") and clause.pos_ != "ADJ"
    ]
    lemmas = {predicate.lemma_.lower() for predicate in predicates}
    if clauses and lemmas & _MODAL_ADJECTIVES:
        return True
    if pronoun.dep_ not in SUBJECT_RELATIONS:
        return False
    if verb in _WEATHER_VERBS or (verb == "be" and bool(lemmas & {"time", "thank", "thanks"})):
        return True
    is_reported = verb in _COGNITIVE_VERBS and pronoun.dep_ == "nsubjpass"
    return (is_reported or verb in _RAISING_VERBS) and any(
        child.dep_ == "ccomp" for child in clauses
    )


def syntactic_filter(pronoun: Token) -> Callable[[Token], bool]:
    """Create the intrasentential coreference filter of a pronoun.

    Args:
        pronoun: A non-reflexive pronoun.

    Returns:
        A predicate that is true for the nouns that cannot be its antecedent.
    """

    def is_contained_in(noun: Token, head: Token) -> bool:
        return noun.pos_ != "PRON" and head.is_ancestor(noun)

    if pronoun.dep_ == "poss":  # "his portrait of John"
        return lambda noun: noun == pronoun.head or is_contained_in(noun, pronoun.head)
    head = _get_governor(pronoun)
    # The argument, adjunct and noun-phrase domains: "she likes her", "she sat near her",
    # "John's portrait of him".
    domain = {token.i for token in (head, *_get_arguments(head))}
    # Also "he believes that the man is amusing", but not "when the man came, he sat down".
    is_argument = pronoun.dep_ in ARGUMENT_RELATIONS
    return lambda noun: (
        noun.i in domain or (is_argument and noun.i > pronoun.i and is_contained_in(noun, head))
    )


def binders(reflexive: Token) -> list[Token]:
    """Find the possible antecedents of a reflexive pronoun.

    Args:
        reflexive: A reflexive pronoun.

    Returns:
        The nouns that can bind it.
    """
    if reflexive.dep_ == "appos":  # "John himself"
        return [reflexive.head]
    head = _get_governor(reflexive)
    if head.pos_ == "NOUN" and not _get_arguments(head):  # "they told stories about themselves"
        head = _get_governor(head)
    # In English, higher argument slots precede lower ones.
    return [noun for noun in _get_arguments(head) if noun.i < reflexive.i]


def _get_governor(noun: Token) -> Token:
    """Return the head of which `noun` is an argument or a prepositional adjunct."""
    while noun.dep_ == "conj":
        noun = noun.head
    return noun.head.head if noun.head.dep_ in PREPOSITION_RELATIONS else noun.head


def _get_arguments(head: Token) -> list[Token]:
    """Return a verb's arguments, including implicit subjects, or a noun's possessor."""
    arguments = [child for child in head.children if child.dep_ in (*ARGUMENT_RELATIONS, "poss")]
    subject = next((child for child in arguments if child.dep_ in SUBJECT_RELATIONS), None)
    if subject is not None and subject.tag_ in ("WP", "WDT") and head.dep_ == "relcl":
        arguments.append(head.head)
    while subject is None and head.dep_ in ("xcomp", "conj") and head.pos_ in ("VERB", "AUX"):
        # Object control: in "John asked Bill to help", Bill is the subject of "help".
        controllers = (*SUBJECT_RELATIONS, "dobj") if head.dep_ == "xcomp" else SUBJECT_RELATIONS
        head = head.head
        if implicit_subjects := [child for child in head.children if child.dep_ in controllers]:
            return [*arguments, implicit_subjects[-1]]
    return arguments
