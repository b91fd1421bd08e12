"""The system of Castillo and Cardenas: eight WordNet similarities, and an SVM or an MLP."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from xentail.engines.baselines.engine import BaselineEngine, Explanation, FeatureResult
from xentail.engines.registry import ENGINE_SPECS
from xentail.text.parsing import Word, extract_words, parse_texts
from xentail.wordnet.features import Comparison, DisambiguatedText, compare_pairs
from xentail.wordnet.index import WordNet, load_wordnet

# The measure whose alignment appears in `reasons`. `details` has all eight.
EXPLAINED_MEASURE = "wu_palmer"


class WordNetEngine(BaselineEngine[list[Word]]):
    """Classifies a pair by the WordNet similarity of its aligned words."""

    spec = ENGINE_SPECS["wordnet"]
    default_max_premise_length = 337  # the 90th percentile in RTE-3 dev

    def analyze_texts(self, texts: Sequence[str]) -> Iterable[list[Word]]:
        """Tokenize, tag and lemmatize each text."""
        return map(extract_words, parse_texts(texts, syntax=False))

    def compute_features(
        self, pairs: Iterable[tuple[list[Word], list[Word]]]
    ) -> Iterator[FeatureResult]:
        """Yield the eight similarity features of each pair, explained by their alignments."""
        wordnet = load_wordnet()
        for comparison in compare_pairs(wordnet, pairs):
            yield comparison.values, _explain_comparison(wordnet, comparison)


def _explain_comparison(wordnet: WordNet, comparison: Comparison) -> Explanation:
    def serialize_words(side: DisambiguatedText) -> list[dict[str, Any]]:
        return [
            {"word": word.text, "sense": None if sense is None else wordnet.get_synset_name(sense)}
            for word, sense in zip(side.words, side.synsets, strict=True)
        ]

    def format_word(entry: dict[str, Any]) -> str:
        return f"{entry['word']} ({entry['sense']})" if entry["sense"] else entry["word"]

    premise, hypothesis = (
        serialize_words(comparison.premise),
        serialize_words(comparison.hypothesis),
    )
    explained_alignments = comparison.alignments[EXPLAINED_MEASURE]
    matches = [
        f"{format_word(hypothesis[row])} = {format_word(premise[column])} {score:.2f}"
        for row, column, score in explained_alignments
    ]
    reasons = [f"Aligned by {EXPLAINED_MEASURE}: {'; '.join(matches) or 'nothing'}."]
    aligned_indices = {hypothesis_index for hypothesis_index, _, _ in explained_alignments}
    if unaligned_words := [
        format_word(entry) for index, entry in enumerate(hypothesis) if index not in aligned_indices
    ]:
        reasons.append(f"Not aligned: {', '.join(unaligned_words)}.")
    alignments = {
        name: [
            {"hypothesis": hypothesis_index, "text": premise_index, "score": score}
            for hypothesis_index, premise_index, score in matches
        ]
        for name, matches in comparison.alignments.items()
    }
    return Explanation(
        reasons, {"words": {"text": premise, "hypothesis": hypothesis}, "alignments": alignments}
    )
