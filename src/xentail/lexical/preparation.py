"""Preprocessing for the lexical features: pronoun substitution and stop word removal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xentail.lexical.anaphora import resolve_pronouns
from xentail.text.parsing import Word, extract_words
from xentail.wordnet.index import WordNet

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

type Phrase = tuple[Word, ...]


@dataclass(frozen=True)
class PreprocessedText:
    """The content words, noun chunks and named entities of a text."""

    words: Phrase
    chunks: list[Phrase]
    entities: list[Phrase]
    pronouns: list[tuple[str, str]]
    """Each pronoun that was replaced, and its antecedent."""


def prepare(wordnet: WordNet, doc: Doc) -> PreprocessedText:
    """Replace pronouns with their antecedents, and remove stop words.

    Args:
        wordnet: The WordNet index.
        doc: A spaCy document with a dependency parse and named entities.

    Returns:
        The preprocessed text.
    """
    antecedents = resolve_pronouns(wordnet, doc)

    def extract_content_words(tokens: Iterable[Token]) -> Phrase:
        phrases = (phrase for token in tokens for phrase in antecedents.get(token.i, [[token]]))
        words = extract_words(token for phrase in phrases for token in phrase)
        return tuple(word for word in words if not word.is_stop)

    def format_phrases(phrases: list[list[Token]]) -> str:
        return " and ".join(
            "".join(token.text_with_ws for token in phrase).strip() for phrase in phrases
        )

    return PreprocessedText(
        words=extract_content_words(doc),
        chunks=list(filter(None, map(extract_content_words, doc.noun_chunks))),
        entities=list(filter(None, map(extract_content_words, doc.ents))),
        pronouns=[
            (doc[index].text, format_phrases(phrases)) for index, phrases in antecedents.items()
        ],
    )
