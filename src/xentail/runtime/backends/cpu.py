"""Schedules a model's batches on the CPU's cores."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from xentail.runtime.backends.protocols import CpuBackend, Executor, Tensors
from xentail.runtime.manifest import EMBEDDINGS_FILE
from xentail.runtime.memory_map import trim_heap

# After this many consecutive single requests, a process counts as interactive.
INTERACTIVE_REQUEST_COUNT = 6
# A larger model is never in memory twice.
MAX_DUPLICATED_BYTES = 200_000_000
# Working memory is released after a call with more than this many batches for each thread.
LONG_CALL_BATCH_COUNT = 3


class WorkloadMonitor:
    """Tracks how the process calls its models. A race condition here costs only speed."""

    def __init__(self) -> None:
        self._active_threads: set[int] = set()
        self._single_request_count = INTERACTIVE_REQUEST_COUNT

    @contextmanager
    def track_call(self, batch_count: int) -> Iterator[bool]:
        """Yield whether the call is a single request: one batch, while no other call runs."""
        self._active_threads.add(threading.get_ident())
        single_request = batch_count == 1 and len(self._active_threads) == 1
        self._single_request_count = self._single_request_count + 1 if single_request else 0
        try:
            yield single_request
        finally:
            self._active_threads.discard(threading.get_ident())

    @property
    def is_idle(self) -> bool:
        """Whether no model is running."""
        return not self._active_threads

    @property
    def is_interactive(self) -> bool:
        """Whether the recent calls were all single requests."""
        return self._single_request_count >= INTERACTIVE_REQUEST_COUNT


# All models compete for the same cores, so the process has one monitor.
_MONITOR = WorkloadMonitor()


class CpuSession:
    """Runs many batches on one core each, for throughput, and a single batch on all cores.

    Each mode needs its own copy of the weights, so the second mode is loaded only in an
    interactive process.

    Args:
        backend: The library that compiled the graph.
        directory: The directory of the compiled graph.
        float_type: The float type that the graph was compiled for.
        thread_count: The number of cores to use.
    """

    batch_token_count = 512

    def __init__(
        self, backend: CpuBackend, directory: Path, float_type: str, thread_count: int
    ) -> None:
        self.worker_count = thread_count
        self._backend, self._directory, self._float_type = backend, directory, float_type
        graph_files = (path for path in directory.iterdir() if path.name != EMBEDDINGS_FILE)
        self._is_small = sum(path.stat().st_size for path in graph_files) <= MAX_DUPLICATED_BYTES
        self._pool = ThreadPoolExecutor(thread_count, "xentail-inference")
        self._executors: dict[int, Executor] = {}  # Keyed by stream count.
        self._load_lock = threading.Lock()

    def preload_model(self, single_request: bool) -> None:
        """Start loading the model for a first call, which has one batch if `single_request`."""
        if not self._executors:
            self._pool.submit(self._load_executor, single_request)

    def run_batches[Batch](
        self, batches: Sequence[Batch], create_inputs: Callable[[Batch], Tensors]
    ) -> list[Tensors]:
        """Return the graph's outputs for `create_inputs(batch)` of each batch."""
        with _MONITOR.track_call(len(batches)) as single_request:
            executor = self._load_executor(single_request)

            def run_batch(batch: Batch) -> Tensors:
                return executor.run_batch(create_inputs(batch))

            # A call queues only a few batches, so that calls on other threads are interleaved.
            queue_slots = threading.Semaphore(self.worker_count + 1)
            futures = []
            for batch in batches:
                queue_slots.acquire()
                future = self._pool.submit(run_batch, batch)
                future.add_done_callback(lambda _: queue_slots.release())
                futures.append(future)
            outputs = [future.result() for future in futures]
        if len(batches) > 1 and _MONITOR.is_idle:  # Another model may run next.
            if len(batches) > LONG_CALL_BATCH_COUNT * self.worker_count:
                executor.release_memory()
            trim_heap()
        return outputs

    def _load_executor(self, single_request: bool) -> Executor:
        with self._load_lock:
            may_load = (not self._executors or self._is_small) and _MONITOR.is_interactive
            use_all_cores = single_request and (1 in self._executors or may_load)
            stream_count = 1 if use_all_cores else self.worker_count
            if stream_count not in self._executors:
                self._executors.pop(1, None)  # It is loaded again if the process is interactive.
                self._executors[stream_count] = self._backend.load_executor(
                    self._directory, self._float_type, stream_count, self.worker_count
                )
            return self._executors[stream_count]
