"""Lappin and Leass's Resolution of Anaphora Procedure, for third-person pronouns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xentail.lexical.agreement import THEY, THIRD_PERSON, agreeing_pronouns
from xentail.lexical.binding import SUBJECT_RELATIONS, binders, is_pleonastic, syntactic_filter
from xentail.wordnet.index import WordNet

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

SALIENCE = {
    "recency": 100,
    "subject": 80,
    "existential": 70,
    "direct object": 50,
    "indirect object": 40,
    "head noun": 80,
    "not adverbial": 50,
}
PARALLEL_ROLE_WEIGHT = 35
CATAPHORA_WEIGHT = -175

MAX_SENTENCE_DISTANCE = 4
MENTION_WINDOW_SIZE = 100  # on each side, to keep unpunctuated text linear in time

_MODIFIERS = ("compound", "amod", "nummod", "nmod")


@dataclass(eq=False)
class Referent:
    """A coreference class: the noun phrases of `heads`, and the pronouns that agree with them."""

    heads: list[Token]
    pronouns: frozenset[str]
    factors: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The salience factors, by sentence index."""

    def compute_salience(self, sentence: int) -> float:
        """Return the salience at index `sentence`. Factors count once and halve per sentence."""
        return sum(
            SALIENCE[factor] / 2**distance
            for distance in range(MAX_SENTENCE_DISTANCE + 1)
            for factor in self.factors.get(sentence - distance, ())
        )


@dataclass(eq=False)
class Mention:
    """A noun or pronoun with its sentence index, grammatical role and salience factors."""

    token: Token
    sentence: int
    referent: Referent
    role: str | None
    factors: set[str]

    def assign_referent(self, referent: Referent) -> None:
        """Add this mention and its salience factors to the coreference class `referent`."""
        referent.pronouns &= self.referent.pronouns
        referent.factors[self.sentence] |= self.factors
        self.referent = referent


def resolve_pronouns(wordnet: WordNet, doc: Doc) -> dict[int, list[list[Token]]]:
    """Resolve the third-person pronouns of an English text.

    Args:
        wordnet: The WordNet index.
        doc: A spaCy document with a dependency parse and named entities.

    Returns:
        The antecedent's noun phrases, by the token index of each resolved pronoun.
    """
    if not any(map(_is_third_person, doc)):
        return {}
    mentions = list(_extract_mentions(wordnet, doc))
    antecedent_phrases = {}
    for index, pronoun in enumerate(mentions):
        if _is_third_person(pronoun.token):
            nearby_mentions = mentions[
                max(index - MENTION_WINDOW_SIZE, 0) : index + MENTION_WINDOW_SIZE
            ]
            if antecedent := _select_antecedent(pronoun, nearby_mentions):
                pronoun.assign_referent(antecedent.referent)
                if antecedent.referent.heads:
                    antecedent_phrases[pronoun.token.i] = list(
                        map(get_noun_phrase, antecedent.referent.heads)
                    )
    return antecedent_phrases


def get_noun_phrase(head: Token) -> list[Token]:
    """Return a noun with its premodifiers, excluding determiners and possessors."""
    modifiers = [token for left in head.lefts if left.dep_ in _MODIFIERS for token in left.subtree]
    return [*modifiers, head]


def _select_antecedent(pronoun: Mention, nearby_mentions: Sequence[Mention]) -> Mention | None:
    token = pronoun.token
    candidates = [
        mention
        for mention in nearby_mentions
        if 0 <= pronoun.sentence - mention.sentence <= MAX_SENTENCE_DISTANCE
        and mention.referent.pronouns & pronoun.referent.pronouns
        and (mention.token.i < token.i or mention.referent.heads)
    ]
    if token.lower_.endswith(("self", "selves")):
        possible_binders = binders(token)
        candidates = [mention for mention in candidates if mention.token in possible_binders]
    else:
        is_excluded = syntactic_filter(token)
        in_sentence = (mention for mention in candidates if mention.sentence == pronoun.sentence)
        excluded_referents = {
            mention.referent for mention in in_sentence if is_excluded(mention.token)
        }
        candidates = [
            mention for mention in candidates if mention.referent not in excluded_referents
        ]
    salience = {
        referent: referent.compute_salience(pronoun.sentence)
        for referent in {mention.referent for mention in candidates}
    }

    def rank_mention(mention: Mention) -> tuple[float, int]:
        weight = salience[mention.referent]
        weight += CATAPHORA_WEIGHT if mention.token.i > token.i else 0
        weight += PARALLEL_ROLE_WEIGHT if pronoun.role and mention.role == pronoun.role else 0
        return weight, -abs(mention.token.i - token.i)

    return max(candidates, key=rank_mention, default=None)


def _extract_mentions(wordnet: WordNet, doc: Doc) -> Iterator[Mention]:
    for sentence_index, sentence in enumerate(doc.sents):
        for token in sentence:
            for referent in _create_referents(wordnet, token):
                role = _get_grammatical_role(token)
                mention = Mention(
                    token, sentence_index, referent, role, _get_salience_factors(token, role)
                )
                mention.assign_referent(referent)
                yield mention


def _create_referents(wordnet: WordNet, token: Token) -> Iterator[Referent]:
    if _is_third_person(token):
        if not is_pleonastic(token):
            yield Referent([], THIRD_PERSON[token.lower_])
    elif _is_noun(token) and token.dep_ not in _MODIFIERS:
        if token.dep_ != "conj" and (conjuncts := list(filter(_is_noun, token.conjuncts))):
            yield Referent([token, *conjuncts], THEY)
        yield Referent([token], agreeing_pronouns(wordnet, token))


def _get_grammatical_role(token: Token) -> str | None:
    while token.dep_ == "conj":
        token = token.head
    if token.dep_ in SUBJECT_RELATIONS:
        return "subject"
    if token.dep_ == "attr" and any(left.dep_ == "expl" for left in token.head.lefts):
        return "existential"
    if token.dep_ == "dobj":
        return "direct object"
    is_oblique = token.dep_ == "pobj" and token.head.head.pos_ == "VERB"
    if token.dep_ == "dative" or (is_oblique and not _is_adverbial(token.head)):
        return "indirect object"
    return None


def _get_salience_factors(token: Token, role: str | None) -> set[str]:
    factors = {"recency", role} if role else {"recency"}
    while token.dep_ == "conj":
        token = token.head
    ancestors = list(token.ancestors)
    if not any(map(_is_noun, ancestors)):
        factors.add("head noun")
    if not any(map(_is_adverbial, ancestors)):
        factors.add("not adverbial")
    return factors


def _is_adverbial(token: Token) -> bool:
    """Return whether `token` heads a prepositional phrase before its verb or after a comma."""
    if token.dep_ != "prep" or token.head.pos_ not in ("VERB", "AUX"):
        return False
    return token.i < token.head.i or token.nbor(-1).text == ","


def _is_noun(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN")


def _is_third_person(token: Token) -> bool:
    return token.lower_ in THIRD_PERSON and token.pos_ == "PRON"
