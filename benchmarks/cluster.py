"""Compares `batch --ray` with single-process `batch`, on two cores.

Each command is timed on one pair and on many. The first duration is the startup time, and the
difference gives the steady-state throughput.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.arguments import create_parser
from benchmarks.local_cluster import start_local_cluster
from benchmarks.local_server import make_pair_unique, read_italian_pairs
from xentail.formats import write_records

POLL_INTERVAL_SECONDS = 5


class BatchRun(NamedTuple):
    seconds: float
    output: bytes


def time_batch_command(
    input_path: Path,
    options: Sequence[str],
    environment: dict[str, str] | None = None,
    on_poll: Callable[[], None] = lambda: None,
) -> BatchRun:
    output_path = input_path.with_name(f"{input_path.name}-{'ray' if environment else 'local'}")
    command = [sys.executable, "-m", "xentail", "batch", input_path, "-o", output_path]
    start_time = time.perf_counter()
    with subprocess.Popen([*command, "--no-cache", *options], env=environment) as process:
        while process.poll() is None:
            try:
                process.wait(POLL_INTERVAL_SECONDS)
            except subprocess.TimeoutExpired:
                on_poll()
    seconds = time.perf_counter() - start_time
    if process.returncode:
        raise SystemExit(process.returncode)
    paths = sorted(output_path.iterdir()) if output_path.is_dir() else [output_path]
    return BatchRun(seconds, b"".join(path.read_bytes() for path in paths))


def print_report(local_runs: list[BatchRun], ray_runs: list[BatchRun], pair_count: int) -> None:
    """Each list has the run on one pair, then the run on `pair_count` pairs."""
    throughputs = {}
    for name, (startup, full) in ("local", local_runs), ("ray", ray_runs):
        throughputs[name] = pair_count / (full.seconds - startup.seconds)
        print(
            f"{name}: startup {startup.seconds:.1f} s, total {full.seconds:.1f} s, "
            f"{throughputs[name]:.1f} pairs/s"
        )
    local, ray = local_runs[-1], ray_runs[-1]
    core_hours = 100e6 / (throughputs["ray"] / 2) / 3600
    print(f"100 million pairs: {core_hours:,.0f} core-hours, {core_hours / 256:.1f} h on 256 cores")
    print(f"ray / local throughput: {throughputs['ray'] / throughputs['local']:.0%}")
    print(f"including startup: {local.seconds / ray.seconds:.0%}")
    print(f"byte-identical output: {local.output == ray.output}")
    print(f"bytes per row: {len(ray.output) / pair_count:,.0f}")


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--engine", default="fused")
    parser.add_argument("--pairs", type=int, default=1600)
    arguments = parser.parse_args()
    source_pairs = cycle(read_italian_pairs(arguments.data_directory))
    pairs = [
        {"id": index, **make_pair_unique(next(source_pairs), index)}
        for index in range(arguments.pairs)
    ]
    options, worker_megabytes = ["--engine", arguments.engine], [0.0]
    with tempfile.TemporaryDirectory() as directory:
        paths = Path(directory, "single"), Path(directory, "full")
        write_records(pairs[:1], paths[0])
        write_records(pairs, paths[1])
        local_runs = [time_batch_command(path, [*options, "--threads=2"]) for path in paths]
        with start_local_cluster() as cluster:

            def sample_memory() -> None:
                for worker in cluster.find_workers():
                    with suppress(psutil.Error):
                        processes = [worker, *worker.children(recursive=True)]
                        rss = sum(process.memory_info().rss for process in processes)
                        worker_megabytes.append(rss / 1e6)

            options += ["--ray", cluster.address]
            ray_runs = [
                time_batch_command(path, options, cluster.environment, sample_memory)
                for path in paths
            ]
    print_report(local_runs, ray_runs, len(pairs))
    print(f"peak memory of a worker: {max(worker_megabytes):,.0f} MB")


if __name__ == "__main__":
    main()
