"""int8 quantization of linear layers.

A scale is either fixed when the graph is built or computed for one token, so a result never
depends on the rest of its batch.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from ml_dtypes import bfloat16

from xentail.runtime.architectures.layers import Affine, LinearLayerWriter
from xentail.runtime.onnx_writer import OnnxWriter

# SmoothQuant's alpha: how much of the channels' range imbalance moves into the weights.
SMOOTHING_EXPONENT = 0.7
# A few feed-forward neurons have activations twenty times as large as the rest. This many in
# each layer are computed in floating point.
OUTLIER_NEURON_COUNT = 32
# The other activations are scaled for each token. The levels below this zero point must cover
# GELU's minimum of -0.17, which sets a lower bound on the scale.
GELU_ZERO_POINT = 32
MIN_GELU_SCALE = 0.17 / GELU_ZERO_POINT
MAX_WEIGHT = 127

_UNIT_SCALE = np.float32(1), np.uint8(0)


@dataclass(frozen=True)
class ActivationStatistics:
    """The calibration statistics of each input channel of one linear layer."""

    minimum: np.ndarray
    maximum: np.ndarray
    mean: np.ndarray

    @property
    def ranges(self) -> np.ndarray:
        """The positive difference between each channel's maximum and minimum."""
        return np.maximum(self.maximum - self.minimum, 1e-4)


class ObservingLayerWriter(LinearLayerWriter):
    """Writes fp32 layers whose inputs are also outputs of the graph."""

    def write_linear(self, op: OnnxWriter, name: str, x: str, layer: Affine) -> str:
        """Declare `x` as the output `name`, and apply `layer` to it."""
        op.add_output(name, x)
        return super().write_linear(op, name, x, layer)


def compute_statistics(runs: Iterable[Mapping[str, np.ndarray]]) -> dict[str, ActivationStatistics]:
    """Summarize the outputs of an `ObservingLayerWriter` graph, run on one sequence at a time."""
    summaries: dict[str, list[tuple[np.ndarray, ...]]] = {}
    for outputs in runs:
        for name, activations in outputs.items():
            rows = activations.reshape(-1, activations.shape[-1])
            summaries.setdefault(name, []).append((rows.min(0), rows.max(0), rows.mean(0)))
    stacked = {name: np.stack(summary, axis=1) for name, summary in summaries.items()}
    return {
        name: ActivationStatistics(minima.min(0), maxima.max(0), means.mean(0))
        for name, (minima, maxima, means) in stacked.items()
    }


def quantize_weight(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `weight`, which has a row for each output, as int8 values and a scale for each row.

    Without VNNI, x86 adds adjacent byte products in 16 bits, which 8-bit weights can overflow.
    Limiting the sum of each adjacent pair prevents that with about 40% less rounding error than
    7-bit weights.
    """
    pair_sums = np.add.reduceat(weight, np.arange(0, weight.shape[1], 2), axis=1)
    magnitudes = np.maximum(np.abs(weight).max(axis=1), np.abs(pair_sums).max(axis=1))
    scale = (np.maximum(magnitudes, 1e-20) / MAX_WEIGHT).astype(np.float32)
    return np.round(weight / scale[:, None]).astype(np.int8), scale


def write_int8_product(
    op: OnnxWriter, x: str, weight: np.ndarray, weight_scale: np.ndarray, zero_point: int = 0
) -> str:
    """Round `x + zero_point` to bytes, and multiply them by the result of `quantize_weight`.

    The zero point is not subtracted again, so the product runs on the processor's fastest kernel.
    The caller must cancel it.
    """
    codes = op("QuantizeLinear", x, np.float32(1), np.uint8(zero_point))
    dequantized_weight = op("DequantizeLinear", weight.T, weight_scale, axis=1)
    return op("MatMul", op("DequantizeLinear", codes, *_UNIT_SCALE), dequantized_weight)


class Int8LayerWriter(LinearLayerWriter):
    """Writes int8 layers.

    Args:
        statistics: The calibration statistics, keyed by layer name.
        float_type: The type of the operations that are not quantized, "f32" or "bf16".
    """

    def __init__(self, statistics: Mapping[str, ActivationStatistics], float_type: str) -> None:
        self._statistics, self._float_type = statistics, float_type

    def gather_positions(self, op: OnnxWriter, table: np.ndarray, indices: str) -> str:
        """Store `table` in the float type, so that it is not converted for each batch."""
        if self._float_type != "bf16":
            return super().gather_positions(op, table, indices)
        rows = super().gather_positions(op, table.astype(bfloat16), indices)
        return op("CastLike", rows, np.float32(0))

    def write_linear(self, op: OnnxWriter, name: str, x: str, layer: Affine) -> str:
        """Apply `layer` to `x`, with a fixed scale and zero point for each input channel."""
        statistics = self._statistics[name]
        ranges, mean = statistics.ranges, statistics.mean.astype(np.float64)
        scale = np.maximum(ranges, np.median(ranges)) ** SMOOTHING_EXPONENT
        scale *= ranges.max() ** (1 - SMOOTHING_EXPONENT) / 255
        # Unused levels go to each side of the mean in proportion to that side's observed range.
        zero_point = np.round(255 * (mean - statistics.minimum) / ranges - mean / scale)
        weight, bias = layer
        integers, weight_scale = quantize_weight(weight * scale)
        # This bias cancels the zero points, and makes the layer exact on the mean input.
        bias = bias + weight @ mean - weight_scale * (integers @ (mean / scale + zero_point))
        scaled = op("Add", op("Mul", x, 1 / scale), zero_point.astype(np.float32))
        product = write_int8_product(op, scaled, integers, weight_scale)
        return op("Add", product, bias.astype(np.float32))

    def write_feed_forward(
        self, op: OnnxWriter, name: str, x: str, up: Affine, down: Affine
    ) -> str:
        """Apply a feed-forward block, with its outlier neurons in floating point."""
        statistics = self._statistics[f"{name}.down"]
        order = np.argsort(-statistics.ranges, kind="stable")
        outliers, others = order[:OUTLIER_NEURON_COUNT], order[OUTLIER_NEURON_COUNT:]
        (up_weight, up_bias), (down_weight, down_bias) = up, down

        up_layer = up_weight[others], up_bias[others]
        hidden = op("Gelu", self.write_linear(op, f"{name}.up", x, up_layer))
        scale = op("Mul", op("ReduceMax", hidden, [-1]), np.float32(1 / (255 - GELU_ZERO_POINT)))
        scale = op("Max", scale, np.float32(MIN_GELU_SCALE))
        scaled = op("Mul", hidden, op("Reciprocal", scale))
        integers, weight_scale = quantize_weight(down_weight[:, others])
        product = write_int8_product(op, scaled, integers, weight_scale, GELU_ZERO_POINT)
        rounded_weight = integers * weight_scale[:, None]
        product = op("Add", product, -GELU_ZERO_POINT * rounded_weight.sum(axis=1))

        bias = down_bias + (down_weight[:, others] - rounded_weight) @ statistics.mean[others]
        outlier_layers = (up_weight[outliers], up_bias[outliers]), (down_weight[:, outliers], bias)
        outlier_output = LinearLayerWriter().write_feed_forward(op, name, x, *outlier_layers)
        return op("Add", op("Mul", product, scale), outlier_output)
