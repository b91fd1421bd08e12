"""Configuration, naming and serialization of one system, or of two that are compared."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from xentail.config import JudgeConfig
from xentail.engines.registry import ENGINE_SPECS
from xentail.errors import InputError
from xentail.evaluation.metrics import SEED
from xentail.evaluation.scoring import SystemEvaluations, compare, evaluate
from xentail.formats import Row
from xentail.judge import Judge

# These options jointly select the model, so overriding one of them resets the others.
_MODEL_OPTIONS = ("engine", "model", "nli_model")
_COMPARABLE_OPTIONS = (
    *_MODEL_OPTIONS,
    "translator",
    "precision",
    "device",
    "text_lang",
    "hypothesis_lang",
)


def apply_overrides(config: JudgeConfig, overrides: Iterable[str]) -> JudgeConfig:
    """Return the configuration of a second system.

    Args:
        config: The first system's configuration.
        overrides: Each is an engine name, the path of a model file, or "OPTION=VALUE".

    Raises:
        InputError: If an override is invalid, or two set the same option.
    """
    changes: dict[str, Any] = {}
    for override in overrides:
        option, _, value = override.partition("=")
        option = option.lstrip("-").replace("-", "_")
        if override.lower() in ENGINE_SPECS:
            option, value = "engine", override.lower()
        elif Path(override).is_file():
            option, value = "model", override
        elif option not in _COMPARABLE_OPTIONS or not value:
            raise InputError(
                f"Cannot compare with {override!r}. Expected an engine "
                f"({', '.join(ENGINE_SPECS)}), a model file, or OPTION=VALUE for one of "
                f"{', '.join(_COMPARABLE_OPTIONS)}."
            )
        if option in changes:
            raise InputError(f"Only one other system can be compared, but {option} is set twice.")
        changes[option] = value
    if changes.keys() & _MODEL_OPTIONS:
        changes = dict.fromkeys(_MODEL_OPTIONS) | changes
    return replace(config, **changes)


def evaluate_systems(
    judges: list[Judge], rows: Sequence[Row], *, by: Sequence[str] = (), seed: int = SEED
) -> SystemEvaluations:
    """Evaluate one or two judges on the same rows.

    Args:
        judges: The systems. Each is removed from the list when it runs, so that its models can be
            freed before the next one loads.
        rows: As for `evaluate`.
        by: As for `evaluate`.
        seed: As for `evaluate`.

    Returns:
        The evaluations, keyed by the engine's name and the options in which the systems differ.

    Raises:
        InputError: If the two systems are identical.
    """
    names = list(map(_format_system_name, judges, reversed(judges), strict=True))
    if len(set(names)) < len(names):
        raise InputError(f"Cannot compare the system {names[0]} with itself.")
    return {name: evaluate(judges.pop(0), rows, by=by, seed=seed) for name in names}


def serialize_systems(systems: SystemEvaluations) -> dict[str, Any]:
    """Return the first system's JSON, with the second system and the test under "comparison"."""
    first, *others = ({"name": name, **system.to_dict()} for name, system in systems.items())
    if others:
        first["comparison"] = {**compare(*systems.values()).to_dict(), "other": others[0]}
    return first


def _format_system_name(judge: Judge, other_judge: Judge) -> str:
    config, other_config, default_config = judge.config, other_judge.config, JudgeConfig()
    differences = [
        f"{option}={value}"
        for option in _COMPARABLE_OPTIONS
        if option != "engine"
        and (value := getattr(config, option))
        not in (getattr(other_config, option), getattr(default_config, option))
    ]
    engine_name = judge.engine.spec.name
    return f"{engine_name} ({', '.join(differences)})" if differences else engine_name
