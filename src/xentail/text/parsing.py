"""English part-of-speech tagging, lemmatization and dependency parsing with spaCy."""

import threading
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from xentail.errors import SetupError
from xentail.resources.baseline_data import SPACY_MODEL

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

_lock = threading.Lock()  # a spaCy pipeline mutates its vocabulary during parsing


class Word(NamedTuple):
    """A token with its lowercase lemma and its universal POS tag, such as NOUN or VERB."""

    text: str
    lemma: str
    pos: str
    is_stop: bool


def parse_texts(texts: Sequence[str], *, syntax: bool) -> list[Doc]:
    """Return a spaCy `Doc` with POS tags and lemmas for each text.

    Args:
        texts: English texts.
        syntax: Whether to also run the dependency parser and the named entity recognizer.

    Raises:
        SetupError: If the spaCy model is missing or corrupt.
    """
    normalized = (" ".join(text.split()) for text in texts)  # spaCy tokenizes extra whitespace
    with _lock:
        return list(_load_pipeline().pipe(normalized, disable=[] if syntax else ["parser", "ner"]))


def extract_words(tokens: Iterable[Token]) -> list[Word]:
    """Convert `tokens` to words, omitting punctuation."""
    return [
        Word(token.text, token.lemma_.lower(), token.pos_, token.is_stop)
        for token in tokens
        if not token.is_punct
    ]


def get_parser_signature() -> str:
    """Return the name and version of the spaCy model."""
    with _lock:
        return "{lang}_{name}-{version}".format_map(_load_pipeline().meta)


@cache
def _load_pipeline() -> Language:
    import spacy

    directory = SPACY_MODEL.require_directory()
    try:
        return spacy.load(directory)
    except Exception as error:  # each file format of the model raises different exceptions
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SetupError(
            f"Cannot load the spaCy model in {directory} ({cause}). "
            "Delete it, and run: xentail setup --papers"
        ) from error
