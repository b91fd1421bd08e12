"""The direct engine: one multilingual cross-encoder, with no translation."""

from collections.abc import Sequence
from typing import Self

from xentail.config import JudgeConfig
from xentail.datatypes import Prediction, PreparedPair
from xentail.engines.registry import ENGINE_SPECS, Engine, validate_model_labels
from xentail.labels import LabelSet, Route
from xentail.runtime import MULTILINGUAL_CHECKPOINT, NliCrossEncoder


class DirectEngine(Engine):
    """Scores the original pair with one NLI model.

    Args:
        model: The cross-encoder.
        label_set: The judge's label set, which `model` must support.
    """

    spec = ENGINE_SPECS["direct"]

    def __init__(self, model: NliCrossEncoder, label_set: LabelSet = LabelSet.THREE_WAY) -> None:
        self._model = model
        self._label_set = label_set

    @classmethod
    def from_config(cls, config: JudgeConfig) -> Self:
        """Create the engine for `config.nli_model`, or for the default multilingual model."""
        return cls(
            NliCrossEncoder(config.nli_model or MULTILINGUAL_CHECKPOINT, config.runtime),
            config.labels,
        )

    def score_pairs(self, pairs: Sequence[PreparedPair]) -> list[Prediction]:
        """Return the model's probabilities for each of `pairs`."""
        labels = self._model.labels
        validate_model_labels(self._model.name, labels, self._label_set)
        texts = [(premise.text, hypothesis.text) for premise, hypothesis in pairs]
        return [
            Prediction(dict(zip(labels, probabilities, strict=True)), Route.DIRECT)
            for probabilities in self._model.predict_probabilities(texts).tolist()
        ]

    def get_signature(self) -> dict[str, str]:
        """Return the model's checkpoint, revision, precision and device."""
        return {"nli": self._model.get_signature()}

    def load_models(self) -> list[str]:
        """Load the model and return its signature."""
        self._model.load_model()
        return [self._model.get_signature()]
