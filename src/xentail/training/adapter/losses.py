"""The training objective. Every label is a mask of allowed classes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from xentail.training.adapter.encoding import EncodedDataset
from xentail.training.adapter.examples import ENTAILMENT, UNLABELED
from xentail.training.adapter.recipe import TrainingSettings

LOSS_NAMES = ("sequence", "distillation", "token", "weak")
_EPSILON = 1e-6


class Targets(NamedTuple):
    """The supervision for one batch.

    Attributes:
        labels: Each sequence's label.
        teacher: The teachers' probabilities for each sequence, or zeros.
        is_weak: Whether each sequence has weak token supervision.
        token_indices: The positions of the hypotheses' tokens in the packed batch.
        token_labels: The label of each of those tokens.
        token_sequences: The sequence of each of those tokens.
    """

    labels: Tensor
    teacher: Tensor
    is_weak: Tensor
    token_indices: Tensor
    token_labels: Tensor
    token_sequences: Tensor


def create_targets(
    dataset: EncodedDataset, teacher: np.ndarray, indices: np.ndarray, device: torch.device
) -> Targets:
    """Return the targets of the examples at `indices`, copied to `device` asynchronously."""
    token_labels = np.concatenate([dataset.token_labels[dataset.get_slice(i)] for i in indices])
    token_indices = np.flatnonzero(token_labels)
    arrays = (
        dataset.labels[indices].astype(np.int64),
        np.nan_to_num(teacher[indices]),
        dataset.is_weak[indices],
        token_indices,
        token_labels[token_indices].astype(np.int64),
        np.repeat(np.arange(len(indices)), dataset.lengths[indices])[token_indices],
    )
    tensors = [torch.from_numpy(array) for array in arrays]
    if device.type == "cuda":
        tensors = [tensor.pin_memory().to(device, non_blocking=True) for tensor in tensors]
    return Targets(*tensors)


def _expand_labels(labels: Tensor) -> Tensor:
    """Return whether each label allows each class, [labels, 3]."""
    return (labels[:, None] >> torch.arange(3, device=labels.device)) & 1 == 1


def sum_allowed_classes(log_probabilities: Tensor, labels: Tensor) -> Tensor:
    """Return the log of the total probability of each label's classes."""
    return log_probabilities.masked_fill(~_expand_labels(labels), -1e4).logsumexp(-1)


def compute_losses(
    outputs: dict[str, Tensor], targets: Targets, settings: TrainingSettings
) -> Tensor:
    """Return the weighted loss terms, in the order of `LOSS_NAMES`."""
    sequences = outputs["log_probabilities"]
    is_labeled = targets.labels != UNLABELED
    smoothing = settings.label_smoothing * sequences.mean(-1) * is_labeled
    sequence_loss = -(sum_allowed_classes(sequences, targets.labels) + smoothing).mean()

    # A teacher counts in proportion to its agreement with the label, so its errors are not kept.
    agreement = (targets.teacher * _expand_labels(targets.labels)).sum(-1)
    divergence = torch.xlogy(targets.teacher, targets.teacher) - targets.teacher * sequences
    distillation_loss = (agreement * divergence.sum(-1)).mean()

    tokens = outputs["token_log_probabilities"][0].index_select(0, targets.token_indices)
    allowed = sum_allowed_classes(tokens, targets.token_labels)
    weights = torch.where(targets.token_labels == ENTAILMENT, 1.0, settings.error_token_weight)
    weights = weights * ~targets.is_weak[targets.token_sequences]
    token_loss = -(weights * allowed).sum() / max(1, len(allowed))

    # Linear softmax pooling raises the most probable tokens of a weak example, and lowers others.
    probabilities = allowed.exp()
    numerator, denominator = (
        sequences.new_zeros(len(sequences)).index_add(0, targets.token_sequences, values)
        for values in (probabilities.square(), probabilities)
    )
    pooled = numerator / (denominator + _EPSILON)
    weak_loss = -((pooled + _EPSILON).log() * (targets.is_weak & is_labeled)).mean()

    return torch.stack(
        [
            sequence_loss,
            settings.distillation_weight * distillation_loss,
            settings.token_loss_weight * token_loss,
            settings.weak_loss_weight * weak_loss,
        ]
    )
