"""The model file: versioned JSON with only names and numbers, so that loading runs no code."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from xentail.errors import InputError
from xentail.formats.model_migrations import migrate_parameters
from xentail.labels import THREE_WAY_LABELS, TWO_WAY_LABELS
from xentail.resources.storage import write_atomically

FORMAT_NAME = "xentail-model"
FORMAT_VERSION = 3
MAX_FILE_BYTES = 20_000_000
# No fit produces a larger parameter, and sums of larger ones could overflow into a certain verdict.
MAX_PARAMETER_MAGNITUDE = 1e100


@dataclass(frozen=True)
class ModelFile:
    """A trained model.

    Attributes:
        engine: The name of the engine that it is for.
        labels: `THREE_WAY_LABELS` or `TWO_WAY_LABELS`.
        parameters: Everything that the engine needs to score a pair, in the current format.
        provenance: How the parameters were fitted.
    """

    engine: str
    labels: tuple[str, ...]
    parameters: dict[str, Any]
    provenance: dict[str, Any]

    def compute_digest(self) -> str:
        """Return a short hash of the fields that can change a score."""
        content = json.dumps([self.engine, self.labels, self.parameters], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:12]


def read_model(path: Path) -> ModelFile:
    """Read a model file, and migrate it to the current format.

    Args:
        path: The file.

    Returns:
        The model. Its engine validates the parameters.

    Raises:
        InputError: If the file is unreadable, is not a model file, or has a newer format.
    """
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    with wrap_model_file_errors(path):
        return _parse_model(content)


def write_model(path: Path, model: ModelFile) -> None:
    """Write a model file atomically, in the current format.

    Args:
        path: The file to create or replace.
        model: The model.
    """
    document = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "engine": model.engine,
        "labels": model.labels,
        "parameters": model.parameters,
        "provenance": model.provenance,
    }
    content = json.dumps(document, indent=1, allow_nan=False) + "\n"
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(content, encoding="utf-8")


@contextmanager
def wrap_model_file_errors(path: Path) -> Iterator[None]:
    """Prefix the message of an `InputError` in the block with the model file's `path`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Invalid model file {path}: {error}") from None


def parse_array(
    parameters: Mapping[str, Any], key: str, *shape: int | None, location: str = "parameters"
) -> np.ndarray:
    """Convert a value of a model file to an array of finite floats.

    Args:
        parameters: The decoded JSON object that contains the value.
        key: The value's key.
        *shape: The expected length of each axis, or None for any. A scalar has no axes.
        location: The path of `parameters` in the file, for error messages.

    Returns:
        The array.

    Raises:
        InputError: If the value is missing, is not numeric, is not finite or has another shape.
    """
    try:
        array = np.array(parameters[key], dtype=float)
    except KeyError, TypeError, ValueError, OverflowError:
        raise InputError(f"{location}.{key} is missing or not numeric") from None
    has_expected_shape = array.ndim == len(shape) and all(
        expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)
    )
    if not has_expected_shape:
        raise InputError(f"{location}.{key} has shape {array.shape}; expected {shape}")
    if not (np.abs(array) < MAX_PARAMETER_MAGNITUDE).all():
        raise InputError(f"{location}.{key} has a value that is not finite or is too large")
    return array


def _parse_model(content: bytes) -> ModelFile:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"its size is over {MAX_FILE_BYTES:,} bytes")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT_NAME:
        raise InputError(f"format is not {FORMAT_NAME!r}")
    match document:
        case {"version": int(version)} if version > FORMAT_VERSION:
            raise InputError(
                f"version is {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade xentail"
            )
        case {
            "version": int(version),
            "engine": str(engine),
            "labels": list(labels),
            "parameters": dict(parameters),
            "provenance": dict(provenance),
        } if version >= 1 and tuple(labels) in (THREE_WAY_LABELS, TWO_WAY_LABELS):
            parameters = migrate_parameters(engine, parameters, version)
            return ModelFile(engine, tuple(labels), parameters, provenance)
    raise InputError("version, engine, labels, parameters or provenance is missing or invalid")
