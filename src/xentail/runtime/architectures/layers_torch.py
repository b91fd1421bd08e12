"""The PyTorch components that all architectures share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from xentail.runtime.architectures.attention_torch import (
    Attention,
    PackedBatch,
    PlainAttention,
    PositionTables,
    create_attention,
)

type Weights = Mapping[str, np.ndarray]
"""A model's tensors, keyed as in its checkpoint."""

LAYER_NORM_KEYS = ("attention.output.LayerNorm", "output.LayerNorm")


def list_linear_keys(projection_suffix: str) -> dict[str, str]:
    """Return the checkpoint's key, within an encoder layer, for each linear layer's name."""
    return {
        "query": f"attention.self.query{projection_suffix}",
        "key": f"attention.self.key{projection_suffix}",
        "value": f"attention.self.value{projection_suffix}",
        "attention_output": "attention.output.dense",
        "intermediate": "intermediate.dense",
        "output": "output.dense",
    }


def create_parameter(array: np.ndarray) -> nn.Parameter:
    """Return a frozen float32 copy of `array`."""
    return nn.Parameter(torch.from_numpy(array.astype(np.float32)), requires_grad=False)


def create_linear(weights: Weights, key: str) -> nn.Linear:
    """Return the frozen linear layer `key`."""
    weight, bias = weights[f"{key}.weight"], weights[f"{key}.bias"]
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight, layer.bias = create_parameter(weight), create_parameter(bias)
    return layer


def create_layer_norm(weights: Weights, key: str) -> nn.LayerNorm:
    """Return the frozen layer normalization `key`."""
    weight, bias = weights[f"{key}.weight"], weights[f"{key}.bias"]
    layer = nn.LayerNorm(len(weight), float(weights["epsilon"]), device="meta")
    layer.weight, layer.bias = create_parameter(weight), create_parameter(bias)
    return layer


class EncoderLayer(nn.Module):
    """A transformer layer with normalization after each residual connection.

    Args:
        weights: The model's tensors.
        key: The prefix of the layer's tensors.
        projection_suffix: The suffix of the query, key and value layers' names.

    Attributes:
        linears: The six linear layers. Training may replace each with a wrapper.
        linear_keys: The checkpoint's key for each of `linears`.
    """

    def __init__(self, weights: Weights, key: str, projection_suffix: str = "") -> None:
        super().__init__()
        self.linear_keys = {
            name: f"{key}.{suffix}" for name, suffix in list_linear_keys(projection_suffix).items()
        }
        self.linears = nn.ModuleDict(
            {name: create_linear(weights, key) for name, key in self.linear_keys.items()}
        )
        self.attention_norm, self.output_norm = (
            create_layer_norm(weights, f"{key}.{suffix}") for suffix in LAYER_NORM_KEYS
        )
        self.dropout = nn.Dropout(0.0)
        self._head_count = int(weights["head_count"])

    def project_positions(self, embeddings: Tensor) -> PositionTables:
        """Apply the key and query layers to the relative position `embeddings`."""
        keys, queries = (
            self.linears[name](embeddings).unflatten(1, (self._head_count, -1)).transpose(0, 1)
            for name in ("key", "query")
        )
        return PositionTables(keys, queries)

    def merge_projections(self) -> None:
        """Replace the query, key and value layers with one, which is faster."""
        layers = [self.linears.pop(name) for name in ("query", "key", "value")]
        merged = layers[0]
        for name in "weight", "bias":
            values = torch.cat([layer.get_parameter(name) for layer in layers])
            setattr(merged, name, nn.Parameter(values, requires_grad=False))
        self.linears["projections"] = merged

    def forward(
        self,
        x: Tensor,
        batch: PackedBatch,
        attention: Attention,
        tables: PositionTables | None = None,
        output_indices: Tensor | None = None,
    ) -> Tensor:
        """Return the new state of each token in `x`, or only of those at `output_indices`."""
        linears = self.linears
        if "projections" in linears:
            parts = list(linears["projections"](x).chunk(3, dim=1))
        else:
            device_type = x.device.type
            is_autocast = torch.is_autocast_enabled(device_type)
            # One conversion serves all three layers.
            inputs = x.to(torch.get_autocast_dtype(device_type)) if is_autocast else x
            parts = [linears[name](inputs) for name in ("query", "key", "value")]
        projections = [part.unflatten(1, (self._head_count, -1)) for part in parts]
        context = attention(projections, tables, batch)
        if output_indices is not None:
            x, context = x[output_indices], context[output_indices]
        x = self.attention_norm(x + self.dropout(linears["attention_output"](context)))
        hidden = gelu(linears["intermediate"](x))
        return self.output_norm(x + self.dropout(linears["output"](hidden)))


class Encoder(nn.Module):
    """The base class of models that map a `PackedBatch` to named outputs.

    Args:
        weights: The model's tensors, with the scalars `layer_count`, `head_count` and `epsilon`.
        prefix: The prefix of the encoder's tensors.
        projection_suffix: The suffix of the query, key and value layers' names.

    Attributes:
        attention: The attention implementation, which the caller may replace.
        position_buckets: The argument that an attention implementation needs for this model.
    """

    def __init__(self, weights: Weights, prefix: str = "", projection_suffix: str = "") -> None:
        super().__init__()
        # The table is most of the model, so it is neither copied nor converted.
        table = torch.from_numpy(weights[f"{prefix}embeddings.word_embeddings.weight"])
        self.embeddings = nn.Embedding.from_pretrained(table)
        self.embedding_norm = create_layer_norm(weights, f"{prefix}embeddings.LayerNorm")
        self.layers: Any = nn.ModuleList(
            EncoderLayer(weights, f"{prefix}encoder.layer.{index}", projection_suffix)
            for index in range(int(weights["layer_count"]))
        )
        self.head_size = table.shape[1] // int(weights["head_count"])
        self.position_buckets = weights.get("position_buckets")
        self.attention: Attention = PlainAttention(self.position_buckets)

    def embed_tokens(self, batch: PackedBatch) -> Tensor:
        """Return the word embedding of each token in `batch`."""
        return self.embeddings(batch.token_ids).to(self.embedding_norm.weight.dtype)

    def select_attention(self) -> None:
        """Use fused attention if the model's device supports it, else plain attention."""
        device = self.embeddings.weight.device
        self.attention = create_attention(self.position_buckets, self.head_size, device)

    def prepare_inference(self) -> None:
        """Precompute what depends only on the weights. The model cannot be trained afterwards."""
        for layer in self.layers:
            layer.merge_projections()
        self.eval()
