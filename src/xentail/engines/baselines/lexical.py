"""The system of Pakray et al.: anaphora resolution, five lexical features and naive Bayes."""

from collections.abc import Iterable, Iterator, Sequence

from xentail.engines.baselines.engine import BaselineEngine, Explanation, FeatureResult
from xentail.engines.registry import ENGINE_SPECS
from xentail.lexical.features import LexicalComparison, Matches, compare_texts
from xentail.lexical.preparation import PreprocessedText, prepare
from xentail.text.parsing import parse_texts
from xentail.wordnet.index import load_wordnet


class LexicalEngine(BaselineEngine[PreprocessedText]):
    """Classifies a pair by n-gram, string, part-of-speech, entity and chunk overlap."""

    spec = ENGINE_SPECS["lexical"]

    def analyze_texts(self, texts: Sequence[str]) -> Iterable[PreprocessedText]:
        """Parse each text, resolve its pronouns and remove its stop words."""
        wordnet = load_wordnet()
        return (prepare(wordnet, doc) for doc in parse_texts(texts, syntax=True))

    def compute_features(
        self, pairs: Iterable[tuple[PreprocessedText, PreprocessedText]]
    ) -> Iterator[FeatureResult]:
        """Yield the five lexical features of each pair, explained by their matches."""
        wordnet = load_wordnet()
        for pair in pairs:
            comparison = compare_texts(wordnet, *pair)
            yield comparison.values, _explain_comparison(comparison, *pair)


def _explain_comparison(
    comparison: LexicalComparison, premise: PreprocessedText, hypothesis: PreprocessedText
) -> Explanation:
    pronouns = {"text": premise.pronouns, "hypothesis": hypothesis.pronouns}
    reasons = [
        f"Pronouns in the {side}: {', '.join(map(' = '.join, resolved_pronouns))}."
        for side, resolved_pronouns in pronouns.items()
        if resolved_pronouns
    ]
    alignments = {
        "unigrams": comparison.ngrams[1],
        "bigrams": comparison.ngrams[2],
        "trigrams": comparison.ngrams[3],
        "nouns_and_verbs": comparison.nouns_and_verbs,
        "named_entities": comparison.entities,
        "chunks": comparison.chunks,
    }
    reasons += [_format_matches(name, matches) for name, matches in alignments.items() if matches]
    details = {
        "pronouns": {
            side: [{"pronoun": pronoun, "antecedent": noun} for pronoun, noun in resolved_pronouns]
            for side, resolved_pronouns in pronouns.items()
        },
        "alignments": {
            name: [{"hypothesis": item, "text": matched} for item, matched in matches]
            for name, matches in alignments.items()
        },
        "measures": comparison.measures,
    }
    return Explanation(reasons, details)


def _format_matches(name: str, matches: Matches) -> str:
    matched = [item if item == match else f"{item} = {match}" for item, match in matches if match]
    missing = [item for item, match in matches if not match]
    parts = {"found": matched, "missing": missing}
    summary = "; ".join(f"{kind} {', '.join(items)}" for kind, items in parts.items() if items)
    return f"{name.replace('_', ' ').capitalize()}: {summary}."
