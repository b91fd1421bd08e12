"""The mapping from checkpoint tensor names to CTranslate2's `TransformerSpec`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec

type Config = dict[str, Any]
type Weights = Mapping[str, np.ndarray]

MAX_POSITIONS = 2048

_ACTIVATIONS = {
    "relu": Activation.RELU,
    "gelu": Activation.GELU,
    "gelu_new": Activation.GELUTanh,
    "gated-gelu": Activation.GELUTanh,
    "swish": Activation.SWISH,
    "silu": Activation.SWISH,
}


class _WeightLoader:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def get_tensor(self, *names: str) -> np.ndarray:
        """Return the first of `names` that exists, because tied tensors are saved only once.

        The result is a copy, because quantization modifies it in place.
        """
        tensor_name = next((name for name in names if name in self._weights), names[0])
        return self._weights[tensor_name].astype(np.float32)

    def get_embeddings(self, side: str) -> np.ndarray:
        tensor_name = f"{side}.embed_tokens.weight"
        return self.get_tensor(
            tensor_name, "shared.weight", "decoder.embed_tokens.weight", "lm_head.weight"
        )

    def get_projection(self) -> np.ndarray:
        return self.get_tensor("lm_head.weight", "decoder.embed_tokens.weight", "shared.weight")

    def load_linear(self, spec: Any, *layers: str) -> None:
        """Load `layers`, which share their input, as one fused linear layer."""
        spec.weight = np.concatenate([self.get_tensor(f"{layer}.weight") for layer in layers])
        if f"{layers[0]}.bias" in self._weights:
            spec.bias = np.concatenate([self.get_tensor(f"{layer}.bias") for layer in layers])

    def load_norm(self, spec: Any, layer: str) -> None:
        spec.gamma = self.get_tensor(f"{layer}.weight")
        if f"{layer}.bias" in self._weights:
            spec.beta = self.get_tensor(f"{layer}.bias")

    def load_attention(self, spec: Any, norm: str, *layers: str) -> None:
        """Load an attention block. Cross-attention fuses only the key and value projections."""
        query, key, value, output = layers
        inputs = [(query, key, value)] if len(spec.linear) == 2 else [(query,), (key, value)]
        for linear, fused_layers in zip(spec.linear, [*inputs, (output,)], strict=True):
            self.load_linear(linear, *fused_layers)
        self.load_norm(spec.layer_norm, norm)


def build_t5_spec(
    config: Config, weights: Weights, source_tokens: list[str], target_tokens: list[str]
) -> Any:
    """Return the `TransformerSpec` of a T5 or mT5 checkpoint."""
    loader = _WeightLoader(weights)
    feed_forward_type = config.get("feed_forward_proj", "relu")
    spec = TransformerSpec.from_config(
        (config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]),
        config["num_heads"],
        activation=_ACTIVATIONS.get(feed_forward_type)
        or _ACTIVATIONS[feed_forward_type.removeprefix("gated-")],
        ffn_glu=feed_forward_type.startswith("gated-"),
        relative_attention_bias=True,
        rms_norm=True,
    )
    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.scale_embeddings = False
        loader.load_norm(stack.layer_norm, f"{side}.final_layer_norm")
        for layer_index, layer in enumerate(stack.layer):
            block = f"{side}.block.{layer_index}.layer"
            attentions = {"SelfAttention": layer.self_attention}
            if side == "decoder":
                attentions["EncDecAttention"] = layer.attention
            for sublayer_index, (name, attention) in enumerate(attentions.items()):
                attention.queries_scale = 1.0
                parts = (f"{block}.{sublayer_index}.{name}.{part}" for part in "qkvo")
                loader.load_attention(attention, f"{block}.{sublayer_index}.layer_norm", *parts)
            # All layers share the first layer's relative position biases.
            layer.self_attention.relative_attention_bias = loader.get_tensor(
                f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
            )
            max_distance = config.get("relative_attention_max_distance", 128)
            layer.self_attention.relative_attention_max_distance = np.int32(max_distance)
            ffn_prefix = f"{block}.{len(attentions)}"
            loader.load_norm(layer.ffn.layer_norm, f"{ffn_prefix}.layer_norm")
            loader.load_linear(layer.ffn.linear_1, f"{ffn_prefix}.DenseReluDense.wo")
            if feed_forward_type.startswith("gated-"):
                loader.load_linear(layer.ffn.linear_0, f"{ffn_prefix}.DenseReluDense.wi_0")
                loader.load_linear(layer.ffn.linear_0_noact, f"{ffn_prefix}.DenseReluDense.wi_1")
            else:
                loader.load_linear(layer.ffn.linear_0, f"{ffn_prefix}.DenseReluDense.wi")
    has_tied_embeddings = config["model_type"] == "t5" and config.get("tie_word_embeddings", True)
    if config.get("scale_decoder_outputs", has_tied_embeddings):
        spec.decoder.scale_outputs = config["d_model"] ** -0.5
    spec.config.add_attribute("requires_float32_activations", True)  # T5 overflows in fp16
    spec.config.decoder_start_token = target_tokens[config.get("decoder_start_token_id") or 0]
    _set_vocabularies(spec, loader, source_tokens, target_tokens)
    return spec


def build_bart_spec(
    config: Config, weights: Weights, source_tokens: list[str], target_tokens: list[str]
) -> Any:
    """Return the `TransformerSpec` of a Marian (post-norm), M2M100 or NLLB (pre-norm) model."""
    loader = _WeightLoader(weights)
    is_marian = config["model_type"] == "marian"
    spec = TransformerSpec.from_config(
        (config["encoder_layers"], config["decoder_layers"]),
        config["encoder_attention_heads"],
        pre_norm=not is_marian,
        activation=_ACTIVATIONS[config["activation_function"]],
    )
    for side, stack in ("encoder", spec.encoder), ("decoder", spec.decoder):
        stack.scale_embeddings = bool(config.get("scale_embedding", not is_marian))
        stack.position_encodings.encodings = _compute_position_encodings(config, is_marian)
        if not is_marian:
            loader.load_norm(stack.layer_norm, f"{side}.layer_norm")
        for layer_index, layer in enumerate(stack.layer):
            block = f"{side}.layers.{layer_index}"
            attentions = {"self_attn": layer.self_attention}
            if side == "decoder":
                attentions["encoder_attn"] = layer.attention
            for name, attention in attentions.items():
                parts = (f"{block}.{name}.{part}_proj" for part in ("q", "k", "v", "out"))
                loader.load_attention(attention, f"{block}.{name}_layer_norm", *parts)
            loader.load_norm(layer.ffn.layer_norm, f"{block}.final_layer_norm")
            loader.load_linear(layer.ffn.linear_0, f"{block}.fc1")
            loader.load_linear(layer.ffn.linear_1, f"{block}.fc2")
    spec.config.decoder_start_token = target_tokens[config["decoder_start_token_id"]]
    if is_marian:
        bias = np.zeros(len(target_tokens), np.float32)
        if "final_logits_bias" in weights:
            bias = loader.get_tensor("final_logits_bias").ravel()
        bias[config["pad_token_id"]] = -1e4  # <pad> is the start token, and is never generated
        spec.decoder.projection.bias = bias
    _set_vocabularies(spec, loader, source_tokens, target_tokens)
    return spec


def _set_vocabularies(
    spec: Any, loader: _WeightLoader, source_tokens: list[str], target_tokens: list[str]
) -> None:
    spec.encoder.embeddings[0].weight = loader.get_embeddings("encoder")
    spec.decoder.embeddings.weight = loader.get_embeddings("decoder")
    spec.decoder.projection.weight = loader.get_projection()
    spec.register_source_vocabulary(source_tokens)
    spec.register_target_vocabulary(target_tokens)


def _compute_position_encodings(config: Config, is_marian: bool) -> np.ndarray:
    """Compute sinusoidal encodings, which are not saved. M2M100's start after the padding id."""
    half_size = config["d_model"] // 2
    positions = np.arange(MAX_POSITIONS) + (0 if is_marian else config["pad_token_id"] + 1)
    angles = np.outer(
        positions, 10_000 ** -(np.arange(half_size) / (half_size if is_marian else half_size - 1))
    )
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)
