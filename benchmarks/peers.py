"""Runs the peers in a separate virtual environment with torch. XENTAIL_PEERS sets its path."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xentail.resources.storage import get_cache_directory

# torch is installed first, so that pip does not choose another build for a later package.
REQUIREMENTS = (
    ["torch==2.16.0"],
    ["sentence-transformers", "sentencepiece", "openvino", "nncf", "onnxruntime", "onnxscript"],
)
CONTENDERS_SCRIPT = Path(__file__).with_name("contenders.py")

type Pairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class ContenderRun:
    """`probabilities` and `seconds` are for all the pairs, after one warm-up call."""

    probabilities: np.ndarray
    seconds: float
    first_result_seconds: float
    single_pair_seconds: float
    peak_megabytes: float


def get_peer_directory() -> Path:
    return Path(os.environ.get("XENTAIL_PEERS") or get_cache_directory() / "peers")


def ensure_peer_interpreter() -> Path:
    """Return the peers' Python interpreter. The first call installs them."""
    directory = get_peer_directory()
    interpreter, marker = directory / "bin" / "python", directory / "installed"
    if not marker.exists():
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        for requirements in REQUIREMENTS:
            subprocess.run([interpreter, "-m", "pip", "install", "-q", *requirements], check=True)
        marker.touch()
    return interpreter


def run_xentail(pairs: Pairs, **options: object) -> ContenderRun:
    """Time `Judge(**options).judge_many` in a new process."""
    return _run_contender(Path(sys.executable), "load_xentail", pairs, options)


def run_peer(name: str, pairs: Pairs, **options: object) -> ContenderRun:
    """Time "cross_encoder", "openvino" or "onnxruntime" in a new process."""
    return _run_contender(ensure_peer_interpreter(), f"load_{name}", pairs, options)


def ensure_peer_graph(name: str, file_name: str, calibration: Pairs, **options: object) -> str:
    """Return the path of the stock graph as quantized for the peer `name`."""
    path = get_peer_directory() / file_name
    if not path.exists():
        options["graph_path"] = str(path)
        _call_script(ensure_peer_interpreter(), f"export_{name}", calibration, options)
    return str(path)


def _run_contender(interpreter: Path, function: str, pairs: Pairs, options: dict) -> ContenderRun:
    result = json.loads(_call_script(interpreter, function, pairs, options).splitlines()[-1])
    return ContenderRun(**{**result, "probabilities": np.array(result["probabilities"])})


def _call_script(interpreter: Path, function: str, pairs: Pairs, options: dict) -> bytes:
    job = {"function": function, "pairs": pairs, "options": options, "start_time": time.time()}
    command = [interpreter, "-P", CONTENDERS_SCRIPT]
    return subprocess.check_output(command, input=json.dumps(job).encode())
