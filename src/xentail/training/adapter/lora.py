"""Low-rank adaptation of the classifier, and the adapter file."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import linear

from xentail.runtime.architectures.deberta_torch import DebertaClassifier

CLASS_COUNT = 3
# The initial token logits, as most tokens are supported.
_TOKEN_PRIOR = (2.0, -1.0, -1.0)


class LoraLinear(nn.Module):
    """A frozen linear layer whose weight has the trainable update `scale * lora_b @ lora_a`."""

    def __init__(self, base: nn.Linear, rank: int, scale: float) -> None:
        super().__init__()
        self.base, self.scale = base, scale
        bound = base.in_features**-0.5
        weight = base.weight
        self.lora_a = nn.Parameter(weight.new_empty(rank, base.in_features).uniform_(-bound, bound))
        self.lora_b = nn.Parameter(weight.new_zeros(base.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        """Apply the updated layer to `x`."""
        # Merging the weights needs fewer passes over the activations than a second branch does.
        with torch.autocast(x.device.type, enabled=False):
            weight = torch.addmm(self.base.weight, self.lora_b, self.lora_a, alpha=self.scale)
        return linear(x, weight, self.base.bias)


def attach_adapter(model: DebertaClassifier, rank: int, scale: float, dropout: float) -> None:
    """Add a token head, and LoRA to every encoder linear layer. The sequence head stays frozen."""
    for layer in model.layers:
        layer.dropout.p = dropout
        for name in layer.linear_keys:
            layer.linears[name] = LoraLinear(layer.linears[name], rank, scale)
    model.token_classifier = _create_token_classifier(model)


def save_adapter(
    model: DebertaClassifier, path: Path, strength: float, metadata: Mapping[str, str]
) -> None:
    """Write the adapter of `model` in float16, with its weight updates scaled by `strength`."""
    assert model.token_classifier is not None
    tensors = model.token_classifier.state_dict(prefix="token_classifier.")
    for layer in model.layers:
        for name, key in layer.linear_keys.items():
            lora = layer.linears[name]
            tensors[f"{key}.lora_a"] = lora.lora_a
            tensors[f"{key}.lora_b"] = strength * lora.scale * lora.lora_b
    converted = {key: tensor.detach().half().cpu().contiguous() for key, tensor in tensors.items()}
    save_file(converted, path, dict(metadata))


@torch.no_grad()
def merge_adapter(model: DebertaClassifier, path: Path) -> None:
    """Add the adapter in the file `path` to the weights of the unadapted `model`."""
    device = model.pooler.weight.device
    tensors = {key: tensor.to(device).float() for key, tensor in load_file(path).items()}
    for layer in model.layers:
        for name, key in layer.linear_keys.items():
            layer.linears[name].weight += tensors[f"{key}.lora_b"] @ tensors[f"{key}.lora_a"]
    model.token_classifier = _create_token_classifier(model)
    head = {name: tensors[f"token_classifier.{name}"] for name in ("weight", "bias")}
    model.token_classifier.load_state_dict(head)


def _create_token_classifier(model: DebertaClassifier) -> nn.Linear:
    head = nn.Linear(model.pooler.in_features, CLASS_COUNT)
    nn.init.normal_(head.weight, std=0.01)
    head.bias.data.copy_(torch.tensor(_TOKEN_PRIOR))
    return head.to(model.pooler.weight.device)
