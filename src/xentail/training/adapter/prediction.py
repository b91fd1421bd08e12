"""Loading of the classifier, and its predictions for encoded examples."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from xentail.errors import SetupError
from xentail.runtime.architectures.attention_torch import pack_sequences
from xentail.runtime.architectures.deberta_checkpoint import DebertaCheckpoint
from xentail.runtime.architectures.deberta_torch import DebertaClassifier, export_weights
from xentail.training.adapter.encoding import EncodedDataset, plan_batches

_BATCH_TOKENS = {"cuda": 49152, "cpu": 2048}


class Predictions(NamedTuple):
    """Probabilities, indexed like the dataset's arrays. They are NaN where none was computed.

    Attributes:
        sequences: The three class probabilities of each example.
        token_errors: The probability that each token is not supported.
    """

    sequences: np.ndarray
    token_errors: np.ndarray


def select_device() -> torch.device:
    """Return the GPU if there is one, else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def enable_autocast(device: torch.device) -> torch.autocast:
    """Return a context in which a GPU computes in bfloat16, and a CPU in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda")


def load_model(directory: Path, *, use_fused_attention: bool) -> DebertaClassifier:
    """Load the three-way NLI checkpoint in `directory` onto the fastest device."""
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    checkpoint = DebertaCheckpoint(directory, str(directory))
    # The adapter file replaces the classifier's rows, so they must keep their order.
    if list(checkpoint.label_indices) != [0, 1, 2]:
        raise SetupError(f"{directory} must order its labels entailment, neutral, contradiction")
    model = DebertaClassifier(export_weights(checkpoint)).to(select_device())
    if use_fused_attention:
        model.select_attention()
    return model


@torch.no_grad()
def predict_examples(
    model: DebertaClassifier, dataset: EncodedDataset, indices: np.ndarray
) -> Predictions:
    """Run `model` on the examples of `dataset` at `indices`."""
    device = model.pooler.weight.device
    model.eval()
    batches = plan_batches(indices, dataset.lengths, _BATCH_TOKENS[device.type])
    outputs = []
    for batch in batches:
        with enable_autocast(device):
            output = model(pack_sequences(dataset.get_sequences(batch), device))
        outputs.append((output["log_probabilities"], output.get("token_log_probabilities")))
    # Results are copied only now, because each copy waits for the device.
    sequences = np.full((len(dataset.lengths), 3), np.nan, np.float32)
    token_errors = np.full(len(dataset.token_ids), np.nan, np.float32)
    for batch, (sequence_output, token_output) in zip(batches, outputs, strict=True):
        sequences[batch] = sequence_output.exp().cpu().numpy()
        if token_output is not None:
            errors = (1 - token_output[0, :, 0].exp()).cpu().numpy()
            parts = np.split(errors, np.cumsum(dataset.lengths[batch])[:-1])
            for index, part in zip(batch, parts, strict=True):
                token_errors[dataset.get_slice(index)] = part
    return Predictions(sequences, token_errors)
