"""Conversion of a transformers checkpoint to the CTranslate2 format that `NeuralModel` loads.

CTranslate2's converter requires torch and transformers. This one reads the files directly.
"""

import json
import logging
import re
from pathlib import Path
from typing import Any

import numpy as np

from xentail.errors import SetupError
from xentail.resources.extras import require_extra
from xentail.resources.hub import fetch_model
from xentail.translation.backends.neural import (
    WEIGHTS_DIRECTORY,
    ModelMetadata,
    parse_language_code,
)
from xentail.translation.conversion.language_groups import read_source_group
from xentail.translation.conversion.layers import build_bart_spec, build_t5_spec
from xentail.translation.conversion.vocabulary import (
    find_language_tokens,
    read_json,
    read_tokens,
    write_tokenizers,
)

logger = logging.getLogger(__name__)

_FAMILIES = {"marian": "marian", "m2m_100": "m2m_100", "t5": "t5", "mt5": "t5"}
_CONFIG_AND_TOKENIZER_PATTERNS = (
    *("README.md", "config.json", "tokenizer*.json", "*vocab.json", "*tokens*.json"),
    *("*.spm", "spiece.model", "sentencepiece.bpe.model"),
)
_SAFETENSORS_PATTERN, _PICKLE_PATTERN = "model*.safetensors", "pytorch_model*.bin"


def convert_checkpoint(name: str, output_directory: Path, revision: str | None) -> None:
    """Convert a checkpoint to an int8 CTranslate2 model.

    Args:
        name: A Hugging Face Hub repository id or a local directory.
        output_directory: An existing directory for the weights, tokenizers and metadata.
        revision: The revision to record. If None, the downloaded snapshot's commit is used.

    Raises:
        SetupError: If the checkpoint is incomplete, corrupt or of an unsupported architecture.
    """
    from safetensors import SafetensorError

    checkpoint_directory = fetch_model(name, _CONFIG_AND_TOKENIZER_PATTERNS)
    try:
        config = json.loads((checkpoint_directory / "config.json").read_bytes())
        if (model_type := config.get("model_type")) not in _FAMILIES:
            raise SetupError(f"{name} is a {model_type} model, not Marian, M2M100, NLLB or T5")
        family = _FAMILIES[model_type]
        # Only Marian checkpoints declare their languages.
        tokenizer_config = (
            read_json(checkpoint_directory / "tokenizer_config.json") if family == "marian" else {}
        )
        source_group = read_source_group(
            name, tokenizer_config.get("source_lang"), checkpoint_directory
        )
        write_tokenizers(checkpoint_directory, output_directory)
        weights = _read_weights(name)
        logger.info("Converting %s, which is done only once", name)
        source_tokens, target_tokens = read_tokens(checkpoint_directory, config)
        spec = (build_t5_spec if family == "t5" else build_bart_spec)(
            config, weights, source_tokens, target_tokens
        )
        spec.validate()
        spec.optimize(quantization="int8")
        (output_directory / WEIGHTS_DIRECTORY).mkdir()
        spec.save(str(output_directory / WEIGHTS_DIRECTORY))
        ModelMetadata(
            family,
            revision or checkpoint_directory.name[:10],
            None if source_group else parse_language_code(tokenizer_config.get("source_lang")),
            parse_language_code(tokenizer_config.get("target_lang")),
            find_language_tokens(source_tokens),
            _read_task_prefixes(config),
            source_group=source_group,
        ).write_files(output_directory)
    except KeyError as error:
        raise SetupError(
            f"{name} is not a complete translation model: it has no {error}"
        ) from error
    except (FileNotFoundError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(f"{name} is not a readable translation model: {cause}") from error


def _read_weights(name: str) -> dict[str, np.ndarray]:
    import ml_dtypes  # noqa: F401  (registers bfloat16 with numpy)
    from safetensors.numpy import load_file

    weights = {}
    for path in fetch_model(name, [_SAFETENSORS_PATTERN]).glob(_SAFETENSORS_PATTERN):
        weights.update(load_file(path))
    if not weights:
        weights = _read_pickles(name)
    if not weights:
        raise SetupError(f"{name} has neither model.safetensors nor pytorch_model.bin")
    return {key.removeprefix("model."): tensor for key, tensor in weights.items()}


def _read_pickles(name: str) -> dict[str, np.ndarray]:
    try:
        require_extra("hub", "torch")
    except SetupError as error:
        raise SetupError(f"{name} has no model.safetensors, so it needs torch. {error}") from None
    from pickle import UnpicklingError

    import torch

    try:
        return {
            key: tensor.float().numpy()
            for path in fetch_model(name, [_PICKLE_PATTERN]).glob(_PICKLE_PATTERN)
            for key, tensor in torch.load(path, "cpu", weights_only=True).items()
        }
    except (UnpicklingError, EOFError) as error:
        raise SetupError(f"{name}'s weights are corrupt, or contain non-tensor objects") from error


def _read_task_prefixes(config: dict[str, Any]) -> dict[str, str]:
    """Return a T5 model's translation prefixes, keyed by `source-target`."""
    return {
        f"{task[1]}-{task[2]}": settings["prefix"]
        for name, settings in (config.get("task_specific_params") or {}).items()
        if (task := re.fullmatch(r"translation_(\w+)_to_(\w+)", name)) and "prefix" in settings
    }
