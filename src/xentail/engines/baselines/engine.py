"""The base class of the engines that apply a classifier to features of English text."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np

from xentail.classifiers import Scorer, load_classifier
from xentail.config import JudgeConfig
from xentail.datatypes import Prediction, PreparedPair, PreparedText
from xentail.engines.registry import Engine, validate_model_labels
from xentail.errors import InputError
from xentail.formats.model_file import ModelFile, parse_array, read_model, wrap_model_file_errors
from xentail.labels import LabelSet, Route
from xentail.resources.baseline_data import require_papers_extra
from xentail.text.parsing import get_parser_signature
from xentail.text.tokenization import tokenize_words
from xentail.wordnet.index import SIGNATURE

MAX_CHARACTERS = 200_000
# Both engines take time proportional to the product of the two lengths.
MAX_LENGTH_PRODUCT = 100_000_000


@dataclass(frozen=True)
class Explanation:
    """The human-readable `reasons` and JSON `details` of a pair's feature values."""

    reasons: list[str]
    details: dict[str, Any]


type FeatureResult = tuple[list[float], Explanation]
"""A pair's feature values and their explanation."""


class BaselineEngine[Analysis](Engine):
    """An engine that extracts features from English pairs and applies a trained classifier.

    Args:
        label_set: The label set, which selects the default model.
        model_path: A model file to use instead of the default model.
    """

    default_max_premise_length: int | None = None
    """For features that depend on the premise's length: the limit if a model file records none."""

    def __init__(
        self, label_set: LabelSet = LabelSet.THREE_WAY, model_path: Path | None = None
    ) -> None:
        require_papers_extra()
        self._label_set = label_set
        self._model_path = model_path
        if model_path:
            self._classifier  # noqa: B018  Validate the model file eagerly.

    @classmethod
    def from_config(cls, config: JudgeConfig) -> Self:
        """Create the engine with the `labels` and `model` options of `config`."""
        return cls(config.labels, config.model)

    @abstractmethod
    def analyze_texts(self, texts: Sequence[str]) -> Iterable[Analysis]:
        """Return the linguistic analysis of each English text."""

    @abstractmethod
    def compute_features(
        self, pairs: Iterable[tuple[Analysis, Analysis]]
    ) -> Iterator[FeatureResult]:
        """Yield the feature values and explanation of each analyzed `(premise, hypothesis)`."""

    @property
    def max_premise_length(self) -> int | None:
        """A high percentile of the training premises' lengths, if features depend on length."""
        if self.default_max_premise_length is None:
            return None
        parameters = {"max_premise_length": self.default_max_premise_length}
        parameters |= self._classifier[0].parameters
        return int(parse_array(parameters, "max_premise_length"))

    def get_english_texts(self, pair: PreparedPair) -> tuple[str, str]:
        """Return the English premise and hypothesis.

        Raises:
            InputError: If a side has no English version, or the pair exceeds the length limits.
        """
        premise, hypothesis = pair
        english = (
            self._get_english_text(premise, hypothesis, "text"),
            self._get_english_text(hypothesis, premise, "hypothesis"),
        )
        lengths = [len(side) for side in english]
        if max(lengths) > MAX_CHARACTERS or lengths[0] * lengths[1] > MAX_LENGTH_PRODUCT:
            raise InputError(
                f"a text of {lengths[0]:,} characters and a hypothesis of {lengths[1]:,} are too "
                f"long for the {self.spec.name} engine: the limit is {MAX_CHARACTERS:,} for each, "
                f"and {MAX_LENGTH_PRODUCT:,} for their product"
            )
        return english

    def extract_features(self, pairs: Sequence[PreparedPair]) -> np.ndarray:
        """Return a matrix with a row for each pair and a column for each of the feature names."""
        return self._to_matrix([values for values, _ in self._compute_pair_features(pairs)])

    def score_pairs(self, pairs: Sequence[PreparedPair]) -> list[Prediction]:
        """Return the classifier's prediction for each pair, explained by its features."""
        model, columns, scorer = self._classifier
        results = list(self._compute_pair_features(pairs))
        scores = scorer(self._to_matrix([values for values, _ in results])[:, columns])
        predictions = []
        for pair, row, (values, explanation) in zip(pairs, scores.tolist(), results, strict=True):
            features = dict(zip(self.spec.feature_names, values, strict=True))
            summary = ", ".join(f"{name} {value:.3f}" for name, value in features.items())
            predictions.append(
                Prediction(
                    dict(zip(model.labels, row, strict=True)),
                    Route.ENGLISH,
                    (*_generate_warnings(pair), f"Features: {summary}.", *explanation.reasons),
                    {"features": features, **explanation.details},
                )
            )
        return predictions

    def get_feature_signature(self) -> dict[str, str]:
        """Return the version of every resource that can change a feature value."""
        return {"spacy": get_parser_signature(), "wordnet": SIGNATURE}

    def get_signature(self) -> dict[str, str]:
        """Return the classifier's digest and the feature signature."""
        model = self._classifier[0]
        model_signature = f"{model.parameters['classifier']}:{model.compute_digest()}"
        return {"model": model_signature, **self.get_feature_signature()}

    def load_models(self) -> list[str]:
        """Load the parser, WordNet and the classifier by scoring one pair."""
        pair = PreparedText("It is ready.", "en"), PreparedText("It works.", "en")
        self.score_pairs([PreparedPair(*pair)])
        return []

    @cached_property
    def _classifier(self) -> tuple[ModelFile, list[int], Scorer]:
        is_three_way = self._label_set is LabelSet.THREE_WAY
        path = self._model_path or get_default_model_path(self.spec.name, 3 if is_three_way else 2)
        model = read_model(path)
        validate_model_labels(path, model.labels, self._label_set)
        with wrap_model_file_errors(path):
            names, scorer = load_classifier(model)
        if unknown_names := set(names) - set(self.spec.feature_names):
            raise InputError(
                f"{path} uses the unknown {self.spec.name} feature {min(unknown_names)!r}"
            )
        return model, [self.spec.feature_names.index(name) for name in names], scorer

    def _compute_pair_features(self, pairs: Sequence[PreparedPair]) -> Iterator[FeatureResult]:
        """Compute the features, analyzing each distinct text once."""
        english = list(map(self.get_english_texts, pairs))
        texts = list(dict.fromkeys(chain.from_iterable(english)))
        analyses = dict(zip(texts, self.analyze_texts(texts), strict=True))
        return self.compute_features(
            (analyses[premise], analyses[hypothesis]) for premise, hypothesis in english
        )

    def _to_matrix(self, rows: list[list[float]]) -> np.ndarray:
        return np.array(rows, float).reshape(len(rows), len(self.spec.feature_names))

    def _get_english_text(self, side: PreparedText, other: PreparedText, name: str) -> str:
        if side.english is None and side.language and not _is_misdetected(side, other):
            raise InputError(
                f"the {self.spec.name} engine reads only English, and no translator is available "
                f"for the {name} {side.text[:40]!r} in language {side.language}. Run "
                f"`xentail setup {side.language}` or set translator. If the language is wrong, "
                f"set {name}_lang"
            )
        if (
            side.translation
            and not tokenize_words(side.translation.text)
            and tokenize_words(side.text)
        ):
            raise InputError(f"the translation of the {name} {side.text[:40]!r} is empty")
        return side.english or side.text


def get_default_model_path(engine: str, label_count: int) -> Path:
    """Return the path of the bundled model for an engine name and a label count, 2 or 3."""
    return Path(__file__).with_name("models") / f"{engine}-{label_count}.json"


def _is_misdetected(side: PreparedText, other: PreparedText) -> bool:
    """Return whether most words of `side` occur in `other`, as when names mislead detection."""
    if other.english is None:
        return False
    side_words, other_words = set(tokenize_words(side.text)), set(tokenize_words(other.text))
    return len(side_words & other_words) > len(side_words - other_words)


def _generate_warnings(pair: PreparedPair) -> Iterator[str]:
    for name, side in zip(("text", "hypothesis"), pair, strict=True):
        if side.english is None:
            yield f"The {name} was scored as English, because its detected language is uncertain."
        elif side.translation and (flags := side.translation.flags):
            flag_names = ", ".join(flags).replace("_", " ")
            yield f"The {name}'s translation failed quality checks: {flag_names}."
