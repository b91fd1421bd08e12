"""Times a function call in wall-clock and CPU seconds."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple


class TimedCall[T](NamedTuple):
    """`cpu_seconds` includes the child processes that ended during the call."""

    result: T
    seconds: float
    cpu_seconds: float


def time_call[T](function: Callable[..., T], *arguments: object, **options: object) -> TimedCall[T]:
    start_time, start_cpu_time = time.perf_counter(), _get_cpu_time()
    result = function(*arguments, **options)
    return TimedCall(result, time.perf_counter() - start_time, _get_cpu_time() - start_cpu_time)


def _get_cpu_time() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
