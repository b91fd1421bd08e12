"""The ONNX Runtime implementation of `CpuBackend`."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from xentail.runtime.backends.protocols import Executor, Tensors
from xentail.runtime.manifest import GRAPH_FILE

_LOG_FATAL_ONLY = 4


def list_float_types() -> list[str]:
    """Return the float types that ONNX Runtime's CPU kernels support."""
    return ["f32"]


def compile_graph(graph_path: Path, directory: Path, float_type: str) -> None:
    """Move the graph and its weights into `directory`. They are optimized as they are loaded."""
    for path in graph_path, graph_path.with_suffix(".weights"):
        path.move_into(directory)


def load_executor(
    directory: Path, float_type: str, stream_count: int, thread_count: int
) -> Executor:
    """Load a graph to run `stream_count` concurrent batches on `thread_count` threads."""
    return _OnnxRuntimeExecutor(directory / GRAPH_FILE, thread_count // stream_count)


class _OnnxRuntimeExecutor:
    """One session, which concurrent callers share with a single copy of the weights."""

    def __init__(self, graph_path: Path, threads_per_batch: int) -> None:
        onnxruntime = _import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads_per_batch
        options.log_severity_level = _LOG_FATAL_ONLY
        # Batch shapes rarely repeat, and an arena would retain each model's peak memory.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(
                graph_path, options, ["CPUExecutionProvider"], enable_fallback=0
            )
        except Exception as error:  # Its errors have no narrower base class.
            raise RuntimeError(error) from error
        self._output_names = [output.name for output in self._session.get_outputs()]

    def run_batch(self, inputs: Tensors) -> Tensors:
        return dict(zip(self._output_names, self._session.run(None, inputs), strict=True))

    def release_memory(self) -> None:
        """Do nothing, since each batch frees its own memory."""


@cache
def _import_onnxruntime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime
