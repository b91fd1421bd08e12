"""The OpenVINO implementation of `CpuBackend`."""

import queue
import sys
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any

from xentail.runtime.backends.protocols import Executor, Tensors
from xentail.runtime.memory_map import MappedFile

COMPILED_FILE = "graph.blob"
# OpenVINO would otherwise cache a kernel for each batch shape. Generating one again is cheap.
KERNEL_CACHE_SIZE = 32
_POLL_INTERVAL_MILLISECONDS = 10


def list_float_types() -> list[str]:
    """Return the float types that this processor supports."""
    capabilities = _get_core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return ["bf16", "f32"] if "BF16" in capabilities else ["f32"]


def compile_graph(graph_path: Path, directory: Path, float_type: str) -> None:
    """Compile a graph ahead of time, since loading the result is several times faster."""
    options = {"INFERENCE_PRECISION_HINT": float_type, "NUM_STREAMS": 1, "INFERENCE_NUM_THREADS": 1}
    model = _get_core().compile_model(graph_path, "CPU", options)
    (directory / COMPILED_FILE).write_bytes(model.export_model().getbuffer())


def load_executor(
    directory: Path, float_type: str, stream_count: int, thread_count: int
) -> Executor:
    """Load a compiled graph to run `stream_count` concurrent batches on `thread_count` threads."""
    options = {
        "INFERENCE_PRECISION_HINT": float_type,
        "NUM_STREAMS": stream_count,
        "INFERENCE_NUM_THREADS": thread_count,
        "ENABLE_CPU_PINNING": False,  # Other processes would pin themselves to the same cores.
    }
    if stream_count == thread_count:
        options["CPU_RUNTIME_CACHE_CAPACITY"] = KERNEL_CACHE_SIZE
    return _InferRequestPool(MappedFile(directory / COMPILED_FILE), options, stream_count)


class _InferRequestPool:
    """An imported model, with an infer request for each stream."""

    def __init__(self, file: MappedFile, options: dict[str, Any], stream_count: int) -> None:
        self._file = file
        self._blob = _import_openvino().Tensor(file.data, shared_memory=True)
        self._model = _get_core().import_model(self._blob, "CPU", options)
        self._requests = [self._model.create_infer_request() for _ in range(stream_count)]
        self._unused_request_ids = set(map(id, self._requests))
        self._idle_requests: queue.SimpleQueue = queue.SimpleQueue()
        for request in self._requests:
            self._idle_requests.put(request)

    def run_batch(self, inputs: Tensors) -> Tensors:
        request = self._idle_requests.get()
        try:
            request.start_async(inputs, share_inputs=True)
            # The first run repacks the weights, and then no longer needs the file's pages.
            while id(request) in self._unused_request_ids:
                if request.wait_for(_POLL_INTERVAL_MILLISECONDS):
                    self._unused_request_ids.remove(id(request))
                self._file.release_pages()
            request.wait()
            return {port.any_name: values for port, values in request.results.items()}
        finally:
            self._idle_requests.put(request)

    def release_memory(self) -> None:
        self._file.release_pages()
        with suppress(queue.Empty), ExitStack() as stack:
            for _ in self._requests:
                stack.callback(self._idle_requests.put, self._idle_requests.get_nowait())
            self._model.release_memory()


@cache
def _import_openvino() -> Any:
    # Importing OpenVINO's model converter sends telemetry. It is not needed, so it is blocked.
    converter = "openvino.tools.ovc"
    is_blocked = sys.modules.setdefault(converter, None) is None  # type: ignore[arg-type]
    try:
        import openvino
    finally:
        if is_blocked:
            del sys.modules[converter]
    return openvino


@cache
def _get_core() -> Any:
    return _import_openvino().Core()
