"""Reads a DeBERTa-v3 sequence classifier as transformers saves it."""

import json
import re
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (registers bfloat16, which some checkpoints use, with numpy)
import numpy as np
from safetensors import SafetensorError, safe_open

from xentail.errors import SetupError
from xentail.labels import THREE_WAY_LABELS, TWO_WAY_LABELS

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "spm.model", "model*.safetensors")

# The settings that the graph assumes: (DeBERTa-v3's value, transformers' default).
_REQUIRED_SETTINGS: dict[str, tuple[Any, Any]] = {
    "model_type": ("deberta-v2", None),
    "relative_attention": (True, False),
    "share_att_key": (True, False),
    "position_biased_input": (False, True),
    "norm_rel_ebd": ("layer_norm", "none"),
    "type_vocab_size": (0, 0),
    "conv_kernel_size": (0, 0),
    "hidden_act": ("gelu", "gelu"),
    "pooler_hidden_act": ("gelu", "gelu"),
}

_LABEL_PATTERNS = {
    "entailment": "entail(s|ed|ment)?|support(s|ed)?",
    "neutral": "neutral|notenoughinfo",
    "contradiction": "contradict(s|ed|ion|ory)?|refute[sd]",
    "no_entailment": "(no|not|non)entail(ed|ment)|(un|not)supported",
}


class DebertaCheckpoint:
    """The configuration and tensors in a checkpoint's directory.

    Args:
        directory: The directory with `config.json` and the safetensors files.
        name: The checkpoint's name in error messages.
        adapter_path: A safetensors file with LoRA factors (`KEY.lora_a` and `KEY.lora_b`) to merge,
            and with tensors to add or replace.

    Raises:
        SetupError: If the checkpoint is unreadable or is not a DeBERTa-v3 NLI classifier.
    """

    def __init__(self, directory: Path, name: str, adapter_path: Path | None = None) -> None:
        self.directory, self.name = directory, name
        try:
            config = json.loads((directory / "config.json").read_bytes())
            self._validate_architecture(config)
            self.layer_count = int(config["num_hidden_layers"])
            self.head_count = int(config["num_attention_heads"])
            self.hidden_size = int(config["hidden_size"])
            self.bucket_count = int(config["position_buckets"])
            self.max_sequence_length = int(config["max_position_embeddings"])
            max_offset = max(int(config.get("max_relative_positions", -1)), 0)
            self.max_offset = max_offset or self.max_sequence_length
            self.epsilon = float(config.get("layer_norm_eps", 1e-7))
            self.labels, self.label_indices = self._parse_labels(config.get("id2label", {}))
            files = [safe_open(path, "numpy") for path in directory.glob("model*.safetensors")]
            adapter_files = [safe_open(adapter_path, "numpy")] if adapter_path else []
        except KeyError as error:
            raise SetupError(f"The config.json of {name} has no {error}.") from error
        except (OSError, ValueError, TypeError, AttributeError, SafetensorError) as error:
            raise SetupError(f"{name} is not a readable checkpoint: {error}") from error
        if not files:
            raise SetupError(f"{name} has no model.safetensors. Other formats are not supported.")
        files += adapter_files
        self._files = {key: file for file in files for key in file.keys()}  # noqa: SIM118

    def read_tensor(self, key: str) -> np.ndarray:
        """Return the tensor `key` in its stored dtype."""
        if key not in self._files:
            raise SetupError(f"{self.name} is not a sequence classifier: it has no {key}.")
        return self._files[key].get_tensor(key)

    def read_embeddings(self) -> np.ndarray:
        """Return the word embedding table, in float16 if it is stored so, else in float32."""
        table = self.read_tensor("deberta.embeddings.word_embeddings.weight")
        return table if table.dtype == np.float16 else table.astype(np.float32, copy=False)

    def read_affine(self, key: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the float32 weight and bias of the linear layer or layer normalization `key`."""
        weight, bias = self.read_tensor(f"{key}.weight"), self.read_tensor(f"{key}.bias")
        weight = weight.astype(np.float32)
        if f"{key}.lora_a" in self._files:
            down, up = (self.read_tensor(f"{key}.lora_{part}").astype(np.float32) for part in "ab")
            weight += up @ down
        return weight, bias.astype(np.float32)

    @property
    def has_token_classifier(self) -> bool:
        """Whether there is a linear layer `token_classifier`, for the last layer's input."""
        return "token_classifier.weight" in self._files

    def compute_position_embeddings(self) -> np.ndarray:
        """Return the relative position embeddings after their layer normalization."""
        table = self.read_tensor("deberta.encoder.rel_embeddings.weight").astype(np.float32)
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        weight, bias = self.read_affine("deberta.encoder.LayerNorm")
        return table * weight + bias

    def compute_position_buckets(self) -> np.ndarray:
        """Return the position embedding's index for each offset from -L to L.

        L is `max_sequence_length`. Short offsets have a bucket each, and long offsets share
        logarithmically spaced buckets.
        """
        offsets = np.arange(-self.max_sequence_length, self.max_sequence_length + 1)
        exact_count = self.bucket_count // 2
        distances = np.maximum(np.abs(offsets), 1)
        fractions = np.log(distances / exact_count) / np.log((self.max_offset - 1) / exact_count)
        log_buckets = exact_count + np.ceil(fractions * (exact_count - 1))
        buckets = np.where(distances <= exact_count, offsets, np.sign(offsets) * log_buckets)
        return np.clip(buckets + self.bucket_count, 0, 2 * self.bucket_count - 1).astype(np.int32)

    def _validate_architecture(self, config: dict[str, Any]) -> None:
        for setting, (expected, default) in _REQUIRED_SETTINGS.items():
            if (actual := config.get(setting, default)) != expected:
                raise SetupError(
                    f"{self.name} is not DeBERTa-v3: {setting} is {actual!r}, not {expected!r}."
                )
        if sorted(re.findall(r"\w+", str(config.get("pos_att_type")))) != ["c2p", "p2c"]:
            raise SetupError(f"{self.name} is not DeBERTa-v3: pos_att_type is not p2c and c2p.")

    def _parse_labels(self, id2label: dict[str, str]) -> tuple[tuple[str, ...], list[int]]:
        """Return the labels in xentail's order, and the classifier's index for each."""
        indices = {
            label: int(index)
            for index, name in id2label.items()
            for label, pattern in _LABEL_PATTERNS.items()
            if re.fullmatch(pattern, re.sub("[^a-z]", "", name.lower()))
        }
        for labels in THREE_WAY_LABELS, TWO_WAY_LABELS:
            if len(id2label) == len(labels) and set(indices) == set(labels):
                return labels, [indices[label] for label in labels]
        raise SetupError(
            f"{self.name} has the labels {list(id2label.values())}. id2label in its config.json "
            "must name entailment, neutral and contradiction, or entailment and not_entailment."
        )
