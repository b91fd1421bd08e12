"""Building a model from a checkpoint, on a tiny one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.tiny_checkpoint import PAIRS, compute_reference, write_checkpoint
from xentail import InputError, Judge, SetupError
from xentail.resources.hardware import RuntimeConfig
from xentail.runtime import MULTILINGUAL_CHECKPOINT, NliCrossEncoder, backends
from xentail.runtime.architectures import deberta
from xentail.runtime.backends import cpu, list_installed_backends
from xentail.runtime.model_builder import CpuCompiler, Variant, load_samples
from xentail.runtime.quantization import quantize_weight

FP32 = RuntimeConfig("fp32")


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("XENTAIL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def tiny(tmp_path):
    return write_checkpoint(tmp_path / "tiny")


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16])
def test_graph_matches_reference_in_fp32(tmp_path, dtype):
    tiny = write_checkpoint(tmp_path / "tiny", dtype=dtype)
    expected = [compute_reference(tiny, *pair) for pair in PAIRS]
    np.testing.assert_allclose(
        NliCrossEncoder(tiny, FP32).predict_probabilities(PAIRS), expected, atol=1e-5
    )


@pytest.mark.parametrize("backend", list_installed_backends())
@pytest.mark.parametrize(("precision", "tolerance"), [("int8", 0.1), ("fp32", 1e-5)])
def test_build_keeps_fastest_variant(tiny, monkeypatch, backend, precision, tolerance):
    monkeypatch.setattr(deberta, "MAX_MEAN_DISTANCE", 1)
    fastest_variant = Variant(backend, precision)
    monkeypatch.setattr(CpuCompiler, "measure_seconds", lambda _, other: other != fastest_variant)
    model = NliCrossEncoder(tiny)
    assert (model.manifest.backend, model.manifest.precision) == (backend, precision)
    expected = [compute_reference(tiny, *pair) for pair in PAIRS]
    np.testing.assert_allclose(model.predict_probabilities(PAIRS), expected, atol=tolerance)


def test_build_uses_openvino_without_onnxruntime(tiny, monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda name: name == "openvino")
    assert NliCrossEncoder(tiny, FP32).manifest.backend == "openvino"


@given(arrays(np.float32, (3, 8), elements=st.floats(-4, 4, width=32)))
def test_quantize_weight_prevents_16_bit_overflow(weight):
    integers, scale = quantize_weight(weight)
    assert np.abs(integers.astype(int).reshape(3, -1, 2).sum(axis=2)).max() * 255 < 2**15
    assert (np.abs(integers * scale[:, None] - weight) <= 0.501 * scale[:, None]).all()


def test_get_signature_builds_nothing_for_pinned_checkpoint(cache_directory):
    signature = NliCrossEncoder(MULTILINGUAL_CHECKPOINT).get_signature()
    assert signature == f"{MULTILINGUAL_CHECKPOINT}@8adb042d524e,int8,cpu"
    assert not cache_directory.exists()


def test_build_falls_back_to_fp32_when_validation_fails(tiny, monkeypatch, caplog):
    monkeypatch.setattr(deberta, "MAX_MEAN_DISTANCE", 1e-7)
    monkeypatch.setattr(CpuCompiler, "measure_seconds", lambda _, other: other.precision == "fp32")
    model = NliCrossEncoder(tiny)
    assert model.get_signature().endswith(",fp32,cpu")
    assert "disagrees with fp32" in caplog.text
    np.testing.assert_allclose(
        model.predict_probabilities(PAIRS[:1])[0], compute_reference(tiny, *PAIRS[0]), atol=1e-5
    )


def test_validation_samples_differ_from_calibration_samples():
    calibration, validation = (
        {text for sample in load_samples(name) for text in sample}
        for name in ("calibration", "validation")
    )
    assert validation and not calibration & validation


def test_checkpoint_labels_are_matched_by_name(tmp_path):
    tiny = write_checkpoint(tmp_path / "tiny", ("CONTRADICTION", "Entailment", "neutral"))
    scores = Judge(nli_model=tiny, precision="fp32").judge(*PAIRS[1]).scores
    actual = [scores["contradiction"], scores["entailment"], scores["neutral"]]
    assert actual == pytest.approx(compute_reference(tiny, *PAIRS[1]), abs=1e-5)


def test_two_way_checkpoint_rejects_three_labels(tmp_path):
    tiny = write_checkpoint(tmp_path / "tiny", ("not_entailment", "entailment"))
    verdict = Judge(nli_model=tiny, precision="fp32", labels=2).judge(*PAIRS[1])
    assert verdict.scores["entailment"] == pytest.approx(
        compute_reference(tiny, *PAIRS[1])[1], abs=1e-5
    )
    with pytest.raises(InputError, match="two-way"):
        Judge(nli_model=tiny, precision="fp32").judge(*PAIRS[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": ("LABEL_0", "LABEL_1", "LABEL_2")}, "LABEL_0"),
        ({"labels": ("entailment", "contradiction")}, "must name"),
        ({"model_type": "bert"}, "model_type is 'bert'"),
        ({"conv_kernel_size": 3}, "conv_kernel_size"),
        ({"pos_att_type": ["c2p"]}, "pos_att_type"),
        ({"num_hidden_layers": 3}, "layer.2"),
    ],
)
def test_build_rejects_unsupported_checkpoint(tmp_path, cache_directory, change, message):
    with pytest.raises(SetupError, match=message):
        NliCrossEncoder(write_checkpoint(tmp_path / "tiny", **change), FP32).predict_probabilities(
            PAIRS
        )
    assert not [path for path in (cache_directory / "nli").iterdir() if path.is_dir()]


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize("corrupt", [Path.unlink, lambda path: os.truncate(path, 40)])
def test_build_rejects_corrupt_checkpoint(tiny, name, corrupt):
    corrupt(Path(tiny, name))
    with pytest.raises(SetupError, match="tiny"):
        NliCrossEncoder(tiny, FP32).predict_probabilities(PAIRS)


def test_signature_changes_with_local_checkpoint(tiny):
    before = NliCrossEncoder(tiny, FP32).get_signature()
    write_checkpoint(Path(tiny), ("neutral", "entailment", "contradiction"))
    assert NliCrossEncoder(tiny, FP32).get_signature() != before


def zero_second_half(path):
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))


@pytest.mark.parametrize(
    "name", ["graph.[bw]*", "embeddings.npy", "tokenizer.model", "manifest.json", "checksums.json"]
)
@pytest.mark.parametrize("corrupt", [zero_second_half, lambda path: os.truncate(path, 50)])
def test_predict_names_directory_of_corrupt_build(tiny, cache_directory, name, corrupt):
    NliCrossEncoder(tiny, FP32).predict_probabilities(PAIRS)
    [path] = cache_directory.glob(f"nli/*/{name}")
    corrupt(path)
    with pytest.raises(SetupError, match=f"{path.parent.name}.*[Dd]elete that"):
        NliCrossEncoder(tiny, FP32).predict_probabilities(PAIRS)


def test_build_completes_once_after_kill_and_concurrency(tiny, cache_directory):
    kill_script = (
        "import os, xentail.runtime.model_builder as b; b.write_manifest = lambda *a: os._exit(9); "
    )
    predict_script = (
        "from xentail.runtime import NliCrossEncoder; "
        f"print(NliCrossEncoder({tiny!r}).predict_probabilities({PAIRS}).tolist())"
    )
    assert subprocess.run([sys.executable, "-c", kill_script + predict_script]).returncode == 9
    runs = [
        subprocess.Popen([sys.executable, "-c", predict_script], stdout=subprocess.PIPE)
        for _ in "ab"
    ]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first == second
    assert len([path for path in (cache_directory / "nli").iterdir() if path.is_dir()]) == 1


def test_cuda_is_rejected_before_build_without_gpu(tiny, cache_directory):
    command = [sys.executable, "-m", "xentail", "judge", "a", "b", "--device", "cuda"]
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    run = subprocess.run(
        [*command, "--nli-model", tiny], env=hidden, capture_output=True, text=True
    )
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert "no NVIDIA GPU" in run.stderr
    assert not (cache_directory / "nli").exists()


def test_session_loads_second_executor_only_when_interactive(tiny):
    model = NliCrossEncoder(tiny, RuntimeConfig("fp32", threads=2))
    batched = model.predict_probabilities(
        [(f"{text} {n}", hypothesis) for text, hypothesis in PAIRS for n in range(20)]
    )
    loaded = model.session._session._session._executors
    model.predict_probabilities(PAIRS[:1])
    assert list(loaded) == [2]
    for _ in range(cpu.INTERACTIVE_REQUEST_COUNT):
        unbatched = model.predict_probabilities([(f"{PAIRS[0][0]} 0", PAIRS[0][1])])
    assert list(loaded) == [2, 1]
    np.testing.assert_allclose(unbatched[0], batched[0], atol=1e-6)


def test_get_signature_loads_no_session(tiny):
    model = NliCrossEncoder(tiny, FP32)
    assert model.get_signature().endswith(",fp32,cpu") and "session" not in vars(model)
