"""Worker processes that do a judge's text processing, which limits a GPU or many CPU cores.

A worker runs a whole judge, but sends its inference and translation requests to the parent, which
has the only copy of each model. One worker's text processing thus overlaps another's inference.
The workers are new interpreters that never import `__main__`, so a script needs no guard.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from xentail.config import JudgeConfig
from xentail.datatypes import Pair, PreparedText, Verdict
from xentail.engines.registry import Engine, create_engine
from xentail.errors import XentailError
from xentail.pipeline import Preprocessor, ScoringPipeline
from xentail.resources.hardware import RuntimeConfig
from xentail.runtime import model_cache
from xentail.runtime.session import ModelSession
from xentail.text.langid import load_langid_model

logger = logging.getLogger(__name__)

MAX_WORKER_COUNT = 12
# On the CPU, text processing is a few percent of the work, so it limits only this many threads.
MIN_CPU_THREAD_COUNT = 8
CPU_THREADS_PER_WORKER = 4
# Workers take seconds to start, so they start only for an input with more batches than this.
LOCAL_BATCH_COUNT = 2
# A smaller batch is judged in the parent, which has lower latency.
MIN_WORKER_BATCH_PAIRS = 32
_NEURAL_ENGINES = ("direct", "fused")

type BatchFunction = Callable[[Sequence[Pair]], list[Verdict]]
type BatchFunctionFactory = Callable[[JudgeConfig, ScoringPipeline], BatchFunction]


def count_workers(config: JudgeConfig, engine: Engine) -> int:
    """Return the worker count for `config`, which is 0 for an engine or translator object."""
    has_user_object = config.engine is engine or not isinstance(config.translator, str)
    if has_user_object or engine.spec.name not in _NEURAL_ENGINES:
        return 0
    if getattr(sys, "frozen", False):  # `sys.executable` is then the application itself.
        return 0
    thread_count = config.runtime.threads
    if config.device == "cuda":
        return min(thread_count - 1, MAX_WORKER_COUNT)
    if thread_count < MIN_CPU_THREAD_COUNT:
        return 0
    return min(thread_count // CPU_THREADS_PER_WORKER, MAX_WORKER_COUNT)


class WorkerPool:
    """Thread-safe worker processes, which start on demand and end with the pool.

    Args:
        worker_count: The number of processes. With 0, all work stays in the calling thread.
        config: The judge's configuration.
        pipeline: The judge's pipeline, which must be the one that `config` specifies.
        create_function: A module-level function that creates a worker's batch function.
    """

    def __init__(
        self,
        worker_count: int,
        config: JudgeConfig,
        pipeline: ScoringPipeline,
        create_function: BatchFunctionFactory,
    ) -> None:
        self._worker_count, self._config, self._pipeline = worker_count, config, pipeline
        self._create_function = create_function
        self._process_id = os.getpid()
        self._start_lock, self._translation_lock = threading.Lock(), threading.Lock()
        self._start_threads: list[threading.Thread] = []
        self._workers: set[_Worker] = set()
        self._idle_workers: deque[_Worker] = deque()
        self._sessions: dict[Path, ModelSession] = {}

    @property
    def ready_count(self) -> int:
        """The number of workers that have started. A forked process cannot use them."""
        return len(self._workers) if os.getpid() == self._process_id else 0

    def start_workers(self, *, wait: bool = False) -> None:
        """Start the workers, once. Unless `wait` is set, they start in the background."""
        with self._start_lock:
            while len(self._start_threads) < self._worker_count and os.getpid() == self._process_id:
                self._start_threads.append(threading.Thread(target=self._add_worker, daemon=True))
                self._start_threads[-1].start()
        for thread in self._start_threads if wait else ():
            thread.join()

    def map_batches[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch]
    ) -> Iterator[Result]:
        """Apply `function` lazily and in order, on one thread for each worker that is ready.

        If iterating over `batches` raises an exception, the earlier results are yielded first.
        """
        executor = ThreadPoolExecutor(self._worker_count or 1, "xentail-batch")
        pending: deque[Future[Result]] = deque()
        numbered_batches = enumerate(batches)
        input_error = None
        try:
            while True:
                try:
                    index, batch = next(numbered_batches)
                except StopIteration:
                    break
                except Exception as error:
                    input_error = error
                    break
                if index == LOCAL_BATCH_COUNT:
                    self.start_workers()
                if not (pending or self.ready_count):
                    yield function(batch)
                    continue
                pending.append(executor.submit(function, batch))
                while pending and (pending[0].done() or len(pending) >= self.ready_count):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
        if input_error:
            raise input_error

    def judge_batch(self, pairs: Sequence[Pair]) -> list[Verdict] | None:
        """Return a worker's verdicts, or None if the caller must judge `pairs` itself.

        That includes a worker that dies or raises an exception, so an invalid pair raises its error
        in the caller. An exception from inference or translation propagates directly.
        """
        if len(pairs) < MIN_WORKER_BATCH_PAIRS or not self.ready_count:
            return None
        try:
            worker = self._idle_workers.popleft()
        except IndexError:
            return None
        try:
            return worker.send_request(pairs, self._handle_request)
        finally:
            if worker.is_idle:
                self._idle_workers.append(worker)
            else:
                logger.warning("A worker process has exited, so scoring may be slower")
                self._workers.discard(worker)
                worker.stop_process()

    def _add_worker(self) -> None:
        with suppress(OSError, XentailError):
            worker = _Worker()
            setup = self._config, self._create_function
            # The signatures differ if the model file has changed since the parent read it.
            signature = worker.send_request(setup, self._handle_request)
            if signature == self._pipeline.engine.get_signature():
                self._idle_workers.append(worker)
                self._workers.add(worker)
                return
        logger.warning("A worker process failed to start, so scoring may be slower")

    def _handle_request(self, name: str, *arguments: Any) -> Any:
        if name == "translate_texts":
            with self._translation_lock:  # A translator gets no more load than without workers.
                return self._pipeline.preprocessor.translate_texts(*arguments)
        directory, *sequences = arguments
        session = model_cache.DEFAULT_SESSION_CACHE.load_session(directory, self._config.runtime)
        self._sessions[directory] = session  # The cache's own reference is weak.
        return session.run_sequences(*sequences) if name == "run_sequences" else session.hidden_size


class _Worker:
    """The parent's handle of one process."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve_requests()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                "OPENBLAS_NUM_THREADS": "1",
            },
            start_new_session=True,  # Ctrl+C interrupts only the parent.
        )
        self.stop_process = weakref.finalize(self, _stop_process, self._process)
        self.is_idle = True

    def send_request(self, request: object, handle_request: Callable[..., object]) -> Any:
        """Serve the worker's requests until it returns a result, which is None if it failed."""
        self.is_idle = False
        name, arguments = self._exchange_messages(request)
        while name not in ("result", "exit"):
            try:
                reply = handle_request(name, *arguments)
            except Exception:
                self.is_idle = self._exchange_messages(None)[0] == "result"
                raise
            name, arguments = self._exchange_messages(reply)
        self.is_idle = name == "result"
        return arguments

    def _exchange_messages(self, message: object) -> tuple[str, Any]:
        assert self._process.stdin and self._process.stdout
        try:
            return _exchange_messages(self._process.stdout, self._process.stdin, message)
        except OSError, EOFError, ValueError, pickle.UnpicklingError:
            return "exit", None


def _stop_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _exchange_messages(reader: IO[bytes], writer: IO[bytes], message: object) -> Any:
    writer.write(pickle.dumps(message))
    writer.flush()
    return pickle.load(reader)


class _RemotePreprocessor(Preprocessor):
    def __init__(self, call_parent: Callable[..., Any]) -> None:
        super().__init__()
        self._call_parent = call_parent

    def translate_texts(self, texts: list[PreparedText]) -> list[PreparedText]:
        return self._call_parent("translate_texts", texts)


class _RemoteSession:
    def __init__(self, call_parent: Callable[..., Any], directory: Path) -> None:
        self.hidden_size = call_parent("get_hidden_size", directory)
        self.run_sequences = partial(call_parent, "run_sequences", directory)

    def preload_model(self, sequence_count: int) -> None:
        """Do nothing, since the parent loads the model."""


class _RemoteSessionCache(model_cache.SessionCache):
    def __init__(self, call_parent: Callable[..., Any]) -> None:
        self._call_parent = call_parent

    def load_session(self, directory: Path, config: RuntimeConfig) -> Any:
        return _RemoteSession(self._call_parent, directory)


def serve_requests() -> None:
    """Run a worker: judge the batches on standard input until the parent closes it."""
    writer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's output must not corrupt the messages.
    exchange_messages = partial(_exchange_messages, sys.stdin.buffer, writer)

    def call_parent(name: str, *arguments: object) -> Any:
        if (reply := exchange_messages((name, arguments))) is None:
            raise RuntimeError(f"{name} failed in the parent process")
        return reply

    model_cache.DEFAULT_SESSION_CACHE = _RemoteSessionCache(call_parent)
    with suppress(Exception), writer:  # The parent continues without this worker.
        config, create_function = pickle.load(sys.stdin.buffer)
        engine = create_engine(config)
        uses_translation = engine.spec.uses_translation
        preprocessor = _RemotePreprocessor(call_parent) if uses_translation else Preprocessor()
        judge_batch = create_function(config, ScoringPipeline(preprocessor, engine))
        load_langid_model()
        result: object = engine.get_signature()
        while True:
            pairs, result = exchange_messages(("result", result)), None
            with suppress(Exception):  # The parent repeats the batch, and raises the exception.
                result = judge_batch(pairs)
