"""Builds a model's directory on the machine that will run it: quantize, compile and validate."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np
from safetensors.numpy import save_file

from xentail.resources.hardware import RuntimeConfig
from xentail.runtime.architectures.layers import LinearLayerWriter
from xentail.runtime.backends import CPU_BACKENDS, list_installed_backends
from xentail.runtime.backends.cpu import CpuSession
from xentail.runtime.backends.protocols import Tensors
from xentail.runtime.batching import pack_inputs
from xentail.runtime.embeddings import EmbeddingTable, write_embeddings
from xentail.runtime.manifest import (
    EMBEDDINGS_FILE,
    GRAPH_FILE,
    REVISION_LENGTH,
    TOKENIZER_FILE,
    WEIGHTS_FILE,
    Manifest,
    write_manifest,
)
from xentail.runtime.onnx_writer import OnnxWriter, open_graph_writer
from xentail.runtime.quantization import (
    ActivationStatistics,
    Int8LayerWriter,
    ObservingLayerWriter,
    compute_statistics,
)

logger = logging.getLogger(__name__)

type Sequences = Sequence[Sequence[int]]

_CALIBRATION_BATCH_SIZE = 8  # The observed activations are large.
# Variants are timed on the model's first layers only, which takes a few seconds in all.
_TIMED_LAYER_COUNT = 3
_TIMED_SEQUENCE_COUNT = 6
_TIMED_RUN_COUNT = 4


class ModelSource(Protocol):
    """A downloaded checkpoint of one architecture.

    Attributes:
        name: The checkpoint's repository id or directory.
        labels: A classifier's labels in output order.
        max_sequence_length: The longest token sequence that the model accepts.
        validation_output: The graph output that `is_accurate` compares.
    """

    name: str
    labels: list[str]
    max_sequence_length: int
    validation_output: str

    def get_revision(self) -> str:
        """Return a hash that identifies the checkpoint's content."""

    def write_tokenizer(self, path: Path) -> None:
        """Write the SentencePiece model to `path`."""

    def read_embeddings(self) -> np.ndarray:
        """Return the word embedding table."""

    def export_weights(self) -> dict[str, np.ndarray]:
        """Return the tensors and settings that the PyTorch model is created from."""

    def encode_samples(self, samples: list[list[str]], tokenizer_path: Path) -> list[list[int]]:
        """Convert the result of `load_samples` to input sequences."""

    def write_graph(
        self, op: OnnxWriter, layer_writer: LinearLayerWriter, max_layer_count: int | None = None
    ) -> None:
        """Write the graph with `op`, and its linear layers with `layer_writer`.

        `max_layer_count` truncates the model, for timing.
        """

    def is_accurate(self, actual: np.ndarray, expected: np.ndarray) -> bool:
        """Return whether int8's output `actual` is close enough to fp32's output `expected`."""


def load_samples(name: str) -> list[list[str]]:
    """Return the "calibration" or "validation" samples: each a premise and its hypotheses."""
    text = (files("xentail.runtime") / "data" / f"{name}.txt").read_text("utf-8")
    return [line.split(" | ") for line in text.splitlines()]


def build_model(source: ModelSource, config: RuntimeConfig, directory: Path) -> None:
    """Write the tokenizer, embeddings, compiled graph and manifest of `source` to `directory`."""
    logger.info("Building %s for this machine. This happens once", source.name)
    source.write_tokenizer(directory / TOKENIZER_FILE)
    if config.device == "cuda":
        variant = write_gpu_weights(source, config, directory / WEIGHTS_FILE)
    else:
        write_embeddings(directory / EMBEDDINGS_FILE, source.read_embeddings())
        variant = CpuCompiler(source, config, directory).compile_fastest_variant()
    manifest = Manifest(
        revision=source.get_revision()[:REVISION_LENGTH],
        max_sequence_length=source.max_sequence_length,
        labels=source.labels,
        backend=variant.backend,
        precision=variant.precision,
        float_type=variant.float_type,
    )
    write_manifest(directory, manifest)


@dataclass(frozen=True)
class Variant:
    """One way to run a graph. `Manifest` describes the fields."""

    backend: str
    precision: str
    float_type: str = "f32"


def write_gpu_weights(source: ModelSource, config: RuntimeConfig, path: Path) -> Variant:
    """Write the weights of `source` to `path`, in fp16 unless `config` asks for fp32."""
    weights = {key: np.asarray(x, order="C") for key, x in source.export_weights().items()}
    if config.precision == "fp32":
        save_file(weights, path)
        return Variant("pytorch", "fp32")
    matrices = {key: x.astype(np.float16, copy=False) for key, x in weights.items() if x.ndim == 2}
    save_file(weights | matrices, path)
    return Variant("pytorch", "fp16", "f16")


class CpuCompiler:
    """Compiles `source` into `directory`, which must have its tokenizer and embeddings."""

    def __init__(self, source: ModelSource, config: RuntimeConfig, directory: Path) -> None:
        self._source, self._config, self._directory = source, config, directory
        self._embeddings = EmbeddingTable(directory / EMBEDDINGS_FILE)
        self._calibration, self._validation = (
            source.encode_samples(load_samples(name), directory / TOKENIZER_FILE)
            for name in ("calibration", "validation")
        )

    def compile_fastest_variant(self) -> Variant:
        """Compile the fastest variant that agrees with fp32 on this processor, and return it."""
        backends = list_installed_backends()
        variants = [Variant(backend, "fp32") for backend in backends]
        if self._config.precision == "int8":
            variants += [
                Variant(backend, "int8", float_type)
                for backend in backends
                for float_type in CPU_BACKENDS[backend].list_float_types()
            ]
        variants.sort(key=self.measure_seconds)
        for variant in variants:
            with TemporaryDirectory(dir=self._directory) as name:
                self._compile_variant(variant, Path(name))
                if variant.precision == "fp32" or self._is_accurate(variant, Path(name)):
                    for path in Path(name).iterdir():
                        path.move_into(self._directory)
                    break
        if variant.precision != self._config.precision:
            cause = "is slower than" if variant is variants[0] else "disagrees with"
            logger.warning("int8 %s fp32 on this processor, so fp32 is used", cause)
        return variant

    def measure_seconds(self, variant: Variant) -> float:
        """Return the CPU time of one batch on the first layers, or infinity if they cannot run."""
        rows, row_indices = self._embeddings.gather_rows(self._calibration[:_TIMED_SEQUENCE_COUNT])
        inputs, durations = pack_inputs(row_indices, rows), []
        with TemporaryDirectory(dir=self._directory) as name:
            try:
                self._compile_variant(variant, Path(name), _TIMED_LAYER_COUNT)
                backend = CPU_BACKENDS[variant.backend]
                executor = backend.load_executor(Path(name), variant.float_type, 1, 1)
                for _ in range(_TIMED_RUN_COUNT):
                    start = time.process_time()  # Other processes do not distort CPU time.
                    executor.run_batch(inputs)
                    durations.append(time.process_time() - start)
                del executor  # Windows cannot delete a mapped file.
            except RuntimeError:  # The library has no kernel for this processor.
                return float("inf")
        logger.debug("%s takes %.4f s", variant, min(durations))
        return min(durations)

    def _compile_variant(
        self, variant: Variant, directory: Path, max_layer_count: int | None = None
    ) -> None:
        layer_writer = LinearLayerWriter()
        if variant.precision == "int8":
            layer_writer = Int8LayerWriter(self._reference.statistics, variant.float_type)
        self._compile_graph(variant, layer_writer, directory, max_layer_count)

    def _compile_graph(
        self,
        variant: Variant,
        layer_writer: LinearLayerWriter,
        directory: Path,
        max_layer_count: int | None = None,
    ) -> None:
        with TemporaryDirectory(dir=self._directory) as name:
            graph_path = Path(name, GRAPH_FILE)
            with open_graph_writer(graph_path) as op:
                self._source.write_graph(op, layer_writer, max_layer_count)
            CPU_BACKENDS[variant.backend].compile_graph(graph_path, directory, variant.float_type)

    @cached_property
    def _reference(self) -> _Reference:
        variant = Variant(list_installed_backends()[0], "fp32")
        with TemporaryDirectory(dir=self._directory) as name:
            self._compile_graph(variant, ObservingLayerWriter(), Path(name))
            session = self._create_session(variant, Path(name))
            statistics = compute_statistics(
                outputs
                for batch in batched(self._calibration, _CALIBRATION_BATCH_SIZE, strict=False)
                for outputs in self._run_sequences(session, batch)
            )
            reference = _Reference(statistics, self._run_validation(session))
            del session
        return reference

    def _is_accurate(self, variant: Variant, directory: Path) -> bool:
        actual = self._run_validation(self._create_session(variant, directory))
        return self._source.is_accurate(actual, self._reference.validation_output)

    def _create_session(self, variant: Variant, directory: Path) -> CpuSession:
        backend = CPU_BACKENDS[variant.backend]
        return CpuSession(backend, directory, variant.float_type, self._config.threads)

    def _run_validation(self, session: CpuSession) -> np.ndarray:
        outputs = [
            tensors[self._source.validation_output]
            for batch in batched(self._validation, _CALIBRATION_BATCH_SIZE, strict=False)
            for tensors in self._run_sequences(session, batch)
        ]
        return np.concatenate([output.reshape(-1, output.shape[-1]) for output in outputs])

    def _run_sequences(self, session: CpuSession, sequences: Sequences) -> list[Tensors]:
        rows, row_indices = self._embeddings.gather_rows(sequences)
        return session.run_batches(row_indices, lambda indices: pack_inputs([indices], rows))


@dataclass(frozen=True)
class _Reference:
    """The results of the fp32 model."""

    statistics: dict[str, ActivationStatistics]
    validation_output: np.ndarray
