"""Measures the duration and peak memory of a subprocess."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class ProcessRun(NamedTuple):
    seconds: float
    peak_megabytes: float
    stdout: bytes


def run_module(module: str, *arguments: object, cwd: Path | None = None) -> ProcessRun:
    """Run `python -m module`.

    A child's peak memory is at least its parent's size, so the caller must not load a model.
    """
    command = [sys.executable, "-m", module, *map(str, arguments)]
    start_time = time.perf_counter()
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE) as process:
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    exit_code = os.waitstatus_to_exitcode(status)
    if exit_code not in (0, 1):  # `check` and `diff` exit with 1 when they have findings.
        raise subprocess.CalledProcessError(exit_code, command)
    return ProcessRun(time.perf_counter() - start_time, usage.ru_maxrss / 1024, stdout)
