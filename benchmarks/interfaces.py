"""Times every feature in the library, the command and the server, at two sizes.

The large input is ten times the small one. The library and the server are timed after a warm-up,
and the command includes process startup. The CPU time of a running Apertium is not counted.
"""

import argparse
import contextlib
import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import httpx

import xentail
from benchmarks.arguments import create_parser
from benchmarks.contenders import read_peak_megabytes
from benchmarks.interface_features import FEATURES, Feature
from benchmarks.interface_inputs import SCALES, write_inputs
from benchmarks.local_server import start_local_server
from benchmarks.processes import run_module
from benchmarks.timing import time_call

INTERFACES = ("library", "command", "http")
TABLE_HEADER = """\
| feature | interface | small, s | large, s | small, CPU s | large, CPU s | CPU ratio | peak MB |
| --- | --- | --- | --- | --- | --- | --- | --- |"""

type Duration = tuple[float, float]
"""Wall-clock and CPU seconds."""


def print_row(name: str, interface: str, durations: Sequence[Duration], peak: float = 0) -> None:
    (small, small_cpu), (large, large_cpu) = durations[-2:]
    seconds = (f"{value:.2f}" for value in (small, large, small_cpu, large_cpu))
    ratio = f"{large_cpu / max(small_cpu, 0.001):.1f}"
    cells = name, interface, *seconds, ratio, f"{peak:,.0f}" if peak else ""
    print(f"| {' | '.join(cells)} |", flush=True)


def measure_each_size(
    measure_duration: Callable[[], Duration], input_directory: Path
) -> list[Duration]:
    durations = []
    for size in SCALES:
        with contextlib.chdir(input_directory / size):
            durations.append(measure_duration())
    return durations


def measure_library(names: Sequence[str], input_directory: Path) -> None:
    judges = []  # Each has empty caches, and they share the loaded models.
    for name in names:
        judges.append(xentail.Judge(FEATURES[name].engine))
        judges[-1].load_models()  # The warm-up input may not reach every stage of the cascade.

        def measure_duration(feature: Feature = FEATURES[name]) -> Duration:
            gc.collect()
            gc.freeze()  # Otherwise a collection also scans what other features have loaded.
            return time_call(feature.call_library, judges[-1])[1:]

        print_row(name, "library", measure_each_size(measure_duration, input_directory))


def measure_command(name: str, input_directory: Path, launcher: Sequence[str]) -> None:
    calls = []
    for size in "small", "large":
        with contextlib.chdir(input_directory / size):
            calls.append(time_call(run_module, *launcher, *FEATURES[name].build_arguments()))
    print_row(name, "command", [call[1:] for call in calls], calls[-1].result.peak_megabytes)


def measure_http(name: str, input_directory: Path, launcher: Sequence[str]) -> None:
    feature = FEATURES[name]
    with (
        start_local_server("--engine", feature.engine, launcher=launcher) as (url, server),
        httpx.Client(base_url=url, timeout=None) as client,
    ):

        def measure_duration() -> Duration:
            route, body = feature.build_request()
            start_cpu_time = sum(server.cpu_times()[:4])
            call = time_call(client.post, route, json=body)
            call.result.raise_for_status()
            return call.seconds, sum(server.cpu_times()[:4]) - start_cpu_time

        durations = measure_each_size(measure_duration, input_directory)
        print_row(name, "http", durations, read_peak_megabytes(server.pid))


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("features", nargs="*", help=f"any of {', '.join(FEATURES)}")
    parser.add_argument("--size", type=int, default=100, help="pairs or sentences in a small input")
    parser.add_argument("--interface", action="append", choices=INTERFACES, dest="interfaces")
    parser.add_argument("--stub-models", action="store_true", help="time only the overhead")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    names, interfaces = arguments.features or list(FEATURES), arguments.interfaces or INTERFACES
    if arguments.worker:
        return measure_library(names, arguments.data_directory)
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])
    prefix = ["benchmarks.stub_models"] * arguments.stub_models
    startup_seconds = min(time_call(run_module, "xentail", "--help").cpu_seconds for _ in range(3))
    print(f"xentail --help: {startup_seconds:.2f} CPU s\n\n{TABLE_HEADER}", flush=True)
    with tempfile.TemporaryDirectory() as directory:
        write_inputs(arguments.data_directory, Path(directory), arguments.size)
        if "library" in interfaces:  # in a subprocess, as a child's peak includes its parent's size
            worker = [*prefix, __spec__.name, "--worker", "--data", directory, *names]
            subprocess.run([sys.executable, "-m", *worker], check=True)
        for name in names:
            if "command" in interfaces and FEATURES[name].build_arguments:
                measure_command(name, Path(directory), [*prefix, "xentail"])
            if "http" in interfaces and FEATURES[name].build_request:
                measure_http(name, Path(directory), [*prefix, "xentail"])
    return None


if __name__ == "__main__":
    main()
