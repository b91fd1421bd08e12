"""The engine interface and the registry of built-in engines.

To add an engine, subclass `Engine` in a new module, override `from_config` if it has options, and
add an entry to `ENGINE_SPECS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, Self

from xentail import lexical, wordnet
from xentail.datatypes import Prediction, PreparedPair
from xentail.errors import InputError, validate_choice
from xentail.labels import THREE_WAY_LABELS, LabelSet

if TYPE_CHECKING:
    from xentail.config import JudgeConfig


@dataclass(frozen=True)
class EngineSpec:
    """The properties of an engine that other code needs without importing the engine.

    Attributes:
        name: The value of the `engine` option.
        import_path: The engine's class, as `module:Class`. Only registry entries need it.
        translation: Whether the engine ignores English translations, uses them when they are
            available, or accepts only English.
        feature_names: The features that the engine can export for a classifier, if any.
        default_classifier: The classifier that is trained on those features by default.
        trainer_path: For an engine that is trained without a classifier, the function
            `(rows, judge) -> ModelFile` that trains it, as `module:function`.
        accepts_nli_model: Whether the `nli_model` option applies.
    """

    name: str
    import_path: str = ""
    translation: Literal["unused", "optional", "required"] = "unused"
    feature_names: tuple[str, ...] = ()
    default_classifier: str | None = None
    trainer_path: str | None = None
    accepts_nli_model: bool = False

    @property
    def uses_translation(self) -> bool:
        """Whether pairs are translated before the engine scores them."""
        return self.translation != "unused"

    @property
    def is_trainable(self) -> bool:
        """Whether the engine can be trained on labeled pairs."""
        return bool(self.default_classifier or self.trainer_path)


ENGINE_SPECS = {
    spec.name: spec
    for spec in (
        EngineSpec(
            "fused",
            "xentail.engines.fused.engine:FusedEngine",
            translation="optional",
            trainer_path="xentail.training.cascade:train_cascade",
        ),
        EngineSpec("direct", "xentail.engines.direct:DirectEngine", accepts_nli_model=True),
        EngineSpec(
            "wordnet",
            "xentail.engines.baselines.wordnet:WordNetEngine",
            translation="required",
            feature_names=wordnet.FEATURE_NAMES,
            default_classifier="svm",
        ),
        EngineSpec(
            "lexical",
            "xentail.engines.baselines.lexical:LexicalEngine",
            translation="required",
            feature_names=lexical.FEATURE_NAMES,
            default_classifier="bayes",
        ),
    )
}
DEFAULT_ENGINE = "fused"


class Engine(ABC):
    """Scores prepared pairs. A subclass defines `spec` and `score_pairs`.

    An engine must be thread-safe and cheap to construct, so it loads its models on first use.

    Attributes:
        spec: The engine's name and properties.
    """

    spec: EngineSpec

    @classmethod
    def from_config(cls, config: JudgeConfig) -> Self:
        """Create the engine with the options in `config`."""
        return cls()

    @abstractmethod
    def score_pairs(self, pairs: Sequence[PreparedPair]) -> list[Prediction]:
        """Score a batch of pairs.

        Args:
            pairs: The pairs, with translations if `spec.uses_translation`.

        Returns:
            A prediction for each pair, in order and independent of the other pairs. Its scores are
            three-way, but may be two-way if the judge's label set is not three-way.
        """

    @property
    def max_premise_length(self) -> int | None:
        """The premise length above which this engine needs retrieval, or None for the default."""
        return None

    def get_signature(self) -> dict[str, str]:
        """Return every model version and option of the engine that can change a score."""
        return {}

    def load_models(self) -> list[str]:
        """Load and run every model now, and return the signature of each neural one."""
        return []


def get_feature_engine_specs() -> list[EngineSpec]:
    """Return the registry entries of the engines that export features."""
    return [spec for spec in ENGINE_SPECS.values() if spec.feature_names]


def create_engine(config: JudgeConfig) -> Engine:
    """Create the engine that a configuration selects.

    Args:
        config: The options. If `config.engine` is an `Engine`, it is returned. If it is None,
            `config.model` or `config.nli_model` implies the engine.

    Returns:
        The engine, with no model loaded yet.

    Raises:
        InputError: If the engine is unknown, or `model` or `nli_model` does not apply to it.
    """
    if isinstance(config.engine, Engine):
        if config.model or config.nli_model:
            raise InputError("model and nli_model cannot be combined with an Engine object")
        return config.engine
    name = config.engine
    if config.model:
        from xentail.formats.model_file import read_model

        model_engine = read_model(config.model).engine
        if name not in (None, model_engine):
            raise InputError(f"{config.model} is a model for the {model_engine} engine, not {name}")
        name = model_engine
    nli_engines = [spec.name for spec in ENGINE_SPECS.values() if spec.accepts_nli_model]
    name = name or (nli_engines[0] if config.nli_model else DEFAULT_ENGINE)
    validate_choice("engine", name, list(ENGINE_SPECS))
    if config.nli_model and name not in nli_engines:
        raise InputError(
            f"nli_model applies to the {' or '.join(nli_engines)} engine only, not to {name}"
        )
    return resolve_name(ENGINE_SPECS[name].import_path).from_config(config)


def validate_model_labels(model_name: object, labels: Sequence[str], label_set: LabelSet) -> None:
    """Check that a model can produce a label set.

    Args:
        model_name: The model's name or path in the error message.
        labels: The labels that the model predicts.
        label_set: The requested label set.

    Raises:
        InputError: If `label_set` is three-way and the model is two-way.
    """
    if label_set is LabelSet.THREE_WAY and len(labels) < len(THREE_WAY_LABELS):
        raise InputError(f"{model_name} is a two-way model: set labels to 2")
