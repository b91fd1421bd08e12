"""Packed batches and self-attention over them, in plain PyTorch and as fused CUDA kernels."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

# Triton compiles a kernel again for a token count that is not a multiple of 16.
CUDA_TOKEN_MULTIPLE = 16
# Position indices are computed for each maximum length, so that is rounded up too.
FUSED_LENGTH_MULTIPLE = 64
FUSED_HEAD_SIZES = (32, 64, 128)
MIN_TRITON_CAPABILITY = (8, 0)
# cuBLAS has fast kernels only for rows that are aligned to 16 bytes.
_ROW_MULTIPLE = 8
_MASKED_SCORE = -1e4


@dataclass(frozen=True)
class PackedBatch:
    """Token sequences, concatenated on one device.

    Attributes:
        token_ids: The tokens of all sequences, followed by any padding.
        offsets: The int32 start of each sequence, and the end of the last. Padding is one more
            sequence.
        sequence_count: The number of sequences, without the padding.
        token_count: The number of tokens, without the padding.
        max_length: An upper bound of the sequences' lengths.
    """

    token_ids: Tensor
    offsets: Tensor
    sequence_count: int
    token_count: int
    max_length: int

    def compute_positions(self) -> tuple[Tensor, Tensor]:
        """Return each token's sequence index, and its position in that sequence."""
        indices = torch.arange(len(self.token_ids), device=self.offsets.device, dtype=torch.int32)
        sequence_indices = torch.searchsorted(self.offsets, indices, right=True) - 1
        return sequence_indices, indices - self.offsets[sequence_indices]


def pack_sequences(sequences: Sequence[Sequence[int]], device: torch.device | str) -> PackedBatch:
    """Concatenate the token ids in `sequences`, and copy them to `device` asynchronously."""
    is_cuda = torch.device(device).type == "cuda"
    lengths = list(map(len, sequences))
    token_count = sum(lengths)
    if padding := -token_count % CUDA_TOKEN_MULTIPLE if is_cuda else 0:
        lengths.append(padding)
    values = chain(*sequences, [0] * padding, np.cumsum([0, *lengths]).tolist())
    buffer = torch.from_numpy(np.fromiter(values, np.int32))
    if is_cuda:
        buffer = buffer.pin_memory().to(device, non_blocking=True)
    token_ids, offsets = buffer.split([token_count + padding, len(lengths) + 1])
    return PackedBatch(token_ids, offsets, len(sequences), token_count, max(lengths))


class PositionTables(NamedTuple):
    """A layer's projected relative position embeddings, each [heads, rows, head_size]."""

    keys: Tensor
    queries: Tensor


class Attention(Protocol):
    """Self-attention within each sequence of a batch."""

    def __call__(
        self, projections: Sequence[Tensor], tables: PositionTables | None, batch: PackedBatch
    ) -> Tensor:
        """Return the context, [tokens, hidden_size].

        Args:
            projections: The queries, keys and values, each [tokens, heads, head_size].
            tables: The tables for disentangled attention, or None for ordinary attention.
            batch: The sequences that the tokens belong to.
        """


def select_buckets(buckets: np.ndarray, max_length: int) -> np.ndarray:
    """Return the bucket of each offset from `1 - max_length` to `max_length - 1`.

    `buckets` is centered on offset 0. Offsets beyond its ends get the outermost buckets.
    """
    return buckets.take(np.arange(1 - max_length, max_length) + len(buckets) // 2, mode="clip")


def _compute_scale(head_size: int, tables: PositionTables | None) -> float:
    return (head_size if tables is None else 3 * head_size) ** -0.5


class PlainAttention:
    """Pads each sequence to the batch's longest, and runs on any device.

    Args:
        buckets: The position table's row for each offset, centered on offset 0.
    """

    def __init__(self, buckets: np.ndarray | None = None) -> None:
        self._buckets = buckets

    def __call__(
        self, projections: Sequence[Tensor], tables: PositionTables | None, batch: PackedBatch
    ) -> Tensor:
        """Implement `Attention`."""
        positions = torch.arange(batch.max_length, device=batch.offsets.device)
        token_indices = batch.offsets[:-1, None] + positions
        is_padding = token_indices >= batch.offsets[1:, None]
        token_indices = token_indices.masked_fill(is_padding, 0)
        queries, keys, values = (x[token_indices].transpose(1, 2) for x in projections)
        scale = _compute_scale(queries.shape[-1], tables)
        bias = (is_padding * _MASKED_SCORE).to(queries.dtype)[:, None, None]
        if tables is not None and self._buckets is not None:
            buckets = select_buckets(self._buckets, batch.max_length)
            rows = slice(int(buckets[0]), int(buckets[-1]) + 1)
            lookup = torch.as_tensor(buckets - rows.start, device=positions.device).long()
            indices = lookup[positions[:, None] - positions + batch.max_length - 1]
            indices = indices.expand(*queries.shape[:2], -1, -1)
            c2p = (queries @ (tables.keys[:, rows] * scale).mT).gather(-1, indices)
            p2c = (keys @ (tables.queries[:, rows] * scale).mT).gather(-1, indices.mT)
            bias = c2p + p2c.mT + bias
        context = scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
        sequence_indices, token_positions = batch.compute_positions()
        return context[sequence_indices, :, token_positions].flatten(1)


class FusedAttention:
    """Runs disentangled-flash's Triton kernels, which never store the attention matrix.

    Args:
        buckets: The position table's row for each offset, centered on offset 0.
    """

    def __init__(self, buckets: np.ndarray | None = None) -> None:
        from disentangled_flash import KernelConfig
        from disentangled_flash.training._kernels import training_attention_packed

        self._buckets = np.zeros(1, np.int32) if buckets is None else buckets
        self._run_kernel = training_attention_packed
        # Fixed tiles, because autotuning takes minutes.
        self.kernel_configs = {
            "forward_config": KernelConfig(64, 64, 4, 2),
            "dq_config": KernelConfig(32, 32, 4, 1),
            "dkv_config": KernelConfig(16, 16, 4, 1),
        }
        self._plans: dict[int, tuple[slice, Tensor, Any]] = {}  # Keyed by maximum length.

    def __call__(
        self, projections: Sequence[Tensor], tables: PositionTables | None, batch: PackedBatch
    ) -> Tensor:
        """Implement `Attention`."""
        queries, keys, values = (x.transpose(0, 1) for x in projections)
        max_length = batch.max_length + -batch.max_length % FUSED_LENGTH_MULTIPLE
        if max_length not in self._plans:
            self._plans[max_length] = self._create_plan(max_length, queries.device)
        rows, lookup, gradient_band = self._plans[max_length]
        return self._run_kernel(
            queries,
            keys,
            values,
            None if tables is None else tables.keys[:, rows],
            None if tables is None else tables.queries[:, rows],
            lookup,
            batch.offsets,
            max_seqlen=max_length,
            score_scale=_compute_scale(queries.shape[-1], tables),
            strict_fp32=True,
            gradient_band=gradient_band,
            **self.kernel_configs,
        )

    @torch.inference_mode(False)  # Training may use the plan later.
    def _create_plan(self, max_length: int, device: torch.device) -> tuple[slice, Tensor, Any]:
        """Return the table rows that `max_length` needs, and two indices into those rows."""
        from disentangled_flash.position import gradient_band

        buckets = select_buckets(self._buckets, max_length)
        start, stop = int(buckets[0]), int(buckets[-1]) + 1
        rows = slice(start - start % _ROW_MULTIPLE, stop + -stop % _ROW_MULTIPLE)
        lookup = torch.from_numpy(buckets - rows.start).int()
        return rows, lookup.to(device), gradient_band(lookup, device)


def create_attention(buckets: np.ndarray | None, head_size: int, device: torch.device) -> Attention:
    """Return fused attention if Triton can compile it for `device`, else plain attention."""
    supports_fused = (
        device.type == "cuda"
        and head_size in FUSED_HEAD_SIZES
        and torch.cuda.get_device_capability(device) >= MIN_TRITON_CAPABILITY
        and find_spec("triton")
        # Triton builds its launcher with a C compiler.
        and (os.environ.get("CC") or shutil.which("gcc") or shutil.which("clang"))
    )
    return FusedAttention(buckets) if supports_fused else PlainAttention(buckets)
