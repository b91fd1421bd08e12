"""The training recipe: every setting that determines the adapter's weights."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from xentail.errors import InputError

DEFAULT_RECIPE_PATH = Path(__file__).with_name("recipe.toml")


@dataclass(frozen=True)
class DataSettings:
    """The `[data]` table, documented in recipe.toml."""

    seed: int
    max_tokens: int
    max_hypothesis_tokens: int
    short_premise_tokens: int
    claim_premise_tokens: list[int]
    claim_rates: dict[str, float]
    translation_languages: list[str]
    translated_groups: dict[str, int]
    translated_answers_per_group: int
    translated_claim_count: int
    translated_nli_pair_count: int
    translated_sentence_count: int
    edits_per_pair: int
    document_count: int


@dataclass(frozen=True)
class TrainingSettings:
    """The `[training]` table, documented in recipe.toml."""

    seed: int
    model: str
    teacher_model: str
    rank: int
    lora_scale: float
    strength: float
    learning_rate: float
    weight_decay: float
    dropout: float
    warmup_fraction: float
    max_epochs: float
    batch_tokens: int
    token_loss_weight: float
    error_token_weight: float
    weak_loss_weight: float
    distillation_weight: float
    label_smoothing: float
    excluded_corpora: list[str]
    excluded_languages: list[str]
    sampling_rates: dict[str, float]


@dataclass(frozen=True)
class Recipe:
    """The settings of the data stage and of one training run."""

    data: DataSettings
    training: TrainingSettings


def load_recipe(path: Path = DEFAULT_RECIPE_PATH, variants: Sequence[str] = ()) -> Recipe:
    """Read the recipe at `path`. Each of `variants` names a table that overrides `[training]`."""
    try:
        tables = tomllib.loads(path.read_text("utf-8"))
        training = tables["training"]
        for variant in variants:
            training = training | tables["variants"][variant]
        return Recipe(
            DataSettings(**tables["data"]),
            TrainingSettings(**training),
        )
    except KeyError as error:
        raise InputError(f"the recipe {path} has no table {error}") from error
    except (OSError, TypeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"the recipe {path} is invalid: {error}") from error
