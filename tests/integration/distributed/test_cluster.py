"""`xentail batch --ray` on a real cluster of two nodes."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest

from benchmarks.local_cluster import kill_node, start_local_cluster

pytestmark = pytest.mark.skipif(sys.version_info >= (3, 15), reason="Ray has no build for it")

# Padding that produces many shards from few pairs.
PADDING = "x" * 4000


@pytest.fixture(scope="module")
def cluster(direct_judge):
    direct_judge.judge("The model is built.", "The model is built.")
    with start_local_cluster() as cluster:
        yield cluster


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/README.md").write_text("These are pairs.")
    for name in "ab":
        records = [
            {
                "id": f"{name}{n}",
                "text": f"En el puerto hay {n} barcos de pesca y un faro antiguo.",
                "hypothesis": f"There are {n - n % 3} boats in the harbour.",
                "padding": PADDING,
            }
            for n in range(96)
        ]
        (tmp_path / f"in/{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path


@pytest.fixture
def start_job(cluster, directory):
    processes = []

    def start_job(*options):
        command = [sys.executable, "-m", "xentail", "batch", "in", "-o", "out", "--engine=direct"]
        processes.append(
            subprocess.Popen(
                [*command, "--ray", cluster.address, *options],
                cwd=directory,
                env=cluster.environment,
                stderr=subprocess.PIPE,
                text=True,
                # A shell's background job ignores Ctrl-C, and so would its children.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return processes[-1]

    yield start_job
    for process in processes:
        process.kill()
        process.communicate()


def wait_for_shards(job, directory, count):
    while len(shard_paths := list(directory.glob("out.partial/[!.]*"))) < count:
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.02)
    return shard_paths


def assert_matches_local_batch(job, directory, run):
    messages = job.communicate(timeout=900)[1]
    assert job.returncode == 0, messages
    local_results = [
        run("batch", directory / f"in/{name}.jsonl", "--engine=direct") for name in "ab"
    ]
    written = b"".join(path.read_bytes() for path in sorted((directory / "out").iterdir()))
    assert written == b"".join(result.stdout_bytes for result in local_results)
    assert not (directory / "out.partial").exists()


def test_batch_resumes_after_interrupt_and_input_error(start_job, directory, run):
    job = start_job()
    inodes = {path.name: path.stat().st_ino for path in wait_for_shards(job, directory, 2)}
    job.send_signal(signal.SIGINT)
    assert "Traceback" not in job.communicate(timeout=900)[1]
    assert job.returncode == 2
    assert not (directory / "out").exists()

    (directory / "in/0.jsonl").write_text('{"question": "Why?"}\n')
    job = start_job("--resume")
    *messages, line = job.communicate(timeout=900)[1].splitlines()
    assert len(messages) <= 2  # The skipped README.md, and Ray's log level.
    assert line.startswith(f"Error: {directory}/in/0.jsonl has no 'text'")

    (directory / "in/0.jsonl").unlink()
    (directory / "out.partial/a-000000-of-old-input.jsonl").write_text("{}\n")
    assert_matches_local_batch(start_job("--resume"), directory, run)
    assert {name: (directory / "out" / name).stat().st_ino for name in inodes} == inodes


def test_batch_writes_each_row_once_after_worker_and_node_failure(
    cluster, start_job, directory, run
):
    job = start_job()
    wait_for_shards(job, directory, 3)
    cluster.find_workers()[0].kill()
    wait_for_shards(job, directory, 10)
    kill_node(cluster.nodes[1])
    assert_matches_local_batch(job, directory, run)


@pytest.mark.parametrize(
    ("address", "output", "message"),
    [
        ("local", "out", "HOST:PORT"),
        ("ray://127.0.0.1:1", "out", "HOST:PORT"),
        ("127.0.0.1:{port}", "out", "no Ray cluster answers"),
        ("127.0.0.1:{port}", "in/out", "inside the input"),
        ("127.0.0.1:{port}", ".", "already exists"),
    ],
)
def test_batch_rejects_invalid_address_or_output_directory(
    run, directory, address, output, message
):
    with socket.socket() as unconnected_socket:
        unconnected_socket.bind(("127.0.0.1", 0))
        address = address.format(port=unconnected_socket.getsockname()[1])
        result = run("batch", directory / "in", "-o", directory / output, "--ray", address)
    assert result.exit_code == 2
    assert message in result.stderr
    assert [path.name for path in directory.iterdir()] == ["in"]
