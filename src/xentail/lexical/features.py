"""The five lexical features of a preprocessed premise and hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from xentail.lexical.measures import all_measures
from xentail.lexical.preparation import Phrase, PreprocessedText
from xentail.text.parsing import Word
from xentail.wordnet.index import WORDNET_POS, WordNet

type Matches = list[tuple[str, str | None]]
"""Each item of the hypothesis, with its match in the premise or None."""


@dataclass(frozen=True)
class LexicalComparison:
    """The matches and string similarities from which the features are computed."""

    ngrams: dict[int, Matches]
    measures: dict[str, float]
    nouns_and_verbs: Matches
    entities: Matches
    chunks: Matches

    @property
    def values(self) -> list[float]:
        """The feature values, in the order of `FEATURE_NAMES`."""
        return [
            fmean(
                [compute_match_ratio(matches) for matches in self.ngrams.values() if matches] or [0]
            ),
            sum(self.measures.values()),
            compute_match_ratio(self.nouns_and_verbs),
            compute_match_ratio(self.entities) if self.entities else 1,
            count_matches(self.chunks),
        ]


def compare_texts(
    wordnet: WordNet, premise: PreprocessedText, hypothesis: PreprocessedText
) -> LexicalComparison:
    """Run every matcher and string similarity measure on a preprocessed pair."""
    return LexicalComparison(
        {n: match_ngrams(premise.words, hypothesis.words, n) for n in (1, 2, 3)},
        all_measures(_join_lemmas(hypothesis.words), _join_lemmas(premise.words)),
        match_nouns_and_verbs(premise.words, hypothesis.words),
        match_entities(premise.words, hypothesis.entities),
        match_chunks(wordnet, premise.chunks, hypothesis.chunks),
    )


def count_matches(matches: Matches) -> int:
    """Return the number of hypothesis items that have a match."""
    return sum(match is not None for _, match in matches)


def compute_match_ratio(matches: Matches) -> float:
    """Return the fraction of hypothesis items that have a match, or 0 if there are no items."""
    return count_matches(matches) / len(matches) if matches else 0.0


def match_ngrams(premise: Phrase, hypothesis: Phrase, n: int) -> Matches:
    """Match n-grams by their lemmas.

    Args:
        premise: The premise's words.
        hypothesis: The hypothesis's words.
        n: The n-gram length.

    Returns:
        Each n-gram of the hypothesis with its match in the premise, or None.
    """

    def extract_ngrams(words: Phrase) -> list[Phrase]:
        return [words[start : start + n] for start in range(len(words) - n + 1)]

    return _match_lemmas(extract_ngrams(premise), extract_ngrams(hypothesis))


def match_nouns_and_verbs(premise: Phrase, hypothesis: Phrase) -> Matches:
    """Match nouns and verbs by lemma and part of speech.

    Args:
        premise: The premise's words.
        hypothesis: The hypothesis's words.

    Returns:
        Each noun and verb of the hypothesis with its match in the premise, or None.
    """

    def index_words(words: Phrase) -> list[tuple[tuple[str, str], str]]:
        tagged_words = ((word, WORDNET_POS.get(word.pos, "")) for word in words)
        return [((word.lemma, pos), word.text) for word, pos in tagged_words if pos in ("n", "v")]

    premise_lookup = dict(index_words(premise))
    return [
        (surface_form, premise_lookup.get(key)) for key, surface_form in index_words(hypothesis)
    ]


def match_entities(premise: Phrase, hypothesis: list[Phrase]) -> Matches:
    """Match each named entity whose lemmas all occur in the premise, as an entity or not.

    Args:
        premise: The premise's words.
        hypothesis: The hypothesis's named entities.

    Returns:
        Each entity of the hypothesis with its match in the premise, or None.
    """
    premise_lookup = {word.lemma: word for word in premise}
    matched_words = (
        [premise_lookup[word.lemma] for word in entity if word.lemma in premise_lookup]
        for entity in hypothesis
    )
    return [
        (_join_texts(entity), _join_texts(words) if len(words) == len(entity) else None)
        for entity, words in zip(hypothesis, matched_words, strict=True)
    ]


def match_chunks(wordnet: WordNet, premise: list[Phrase], hypothesis: list[Phrase]) -> Matches:
    """Match noun chunks exactly, or else to a chunk that contains each word or a synonym.

    Args:
        wordnet: The WordNet index.
        premise: The premise's noun chunks.
        hypothesis: The hypothesis's noun chunks.

    Returns:
        Each chunk of the hypothesis with its match in the premise, or None.
    """

    def get_match_keys(word: Word) -> list[str | int]:
        pos = WORDNET_POS.get(word.pos)
        return [word.lemma, *(wordnet.get_senses(word.lemma, pos) if pos else ())]

    chunk_indices_by_key: dict[str | int, set[int]] = {}
    for chunk_index, chunk in enumerate(premise):
        for key in (key for word in chunk for key in get_match_keys(word)):
            chunk_indices_by_key.setdefault(key, set()).add(chunk_index)

    def find_synonymous_chunk(chunk: Phrase) -> str | None:
        indices_by_word = [
            {index for key in get_match_keys(word) for index in chunk_indices_by_key.get(key, ())}
            for word in chunk
        ]
        chunk_indices = set.intersection(*indices_by_word)
        return _join_texts(premise[min(chunk_indices)]) if chunk_indices else None

    exact_matches = _match_lemmas(premise, hypothesis)
    return [
        (surface_form, match or find_synonymous_chunk(chunk))
        for chunk, (surface_form, match) in zip(hypothesis, exact_matches, strict=True)
    ]


def _match_lemmas(premise: list[Phrase], hypothesis: list[Phrase]) -> Matches:
    premise_lookup = {_join_lemmas(phrase): phrase for phrase in premise}
    matches = (premise_lookup.get(_join_lemmas(phrase)) for phrase in hypothesis)
    return [
        (_join_texts(phrase), _join_texts(match) if match else None)
        for phrase, match in zip(hypothesis, matches, strict=True)
    ]


def _join_lemmas(words: Iterable[Word]) -> str:
    return " ".join([word.lemma for word in words])


def _join_texts(words: Iterable[Word]) -> str:
    return " ".join([word.text for word in words])
