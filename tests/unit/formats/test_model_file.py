import json
import pickle
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.errors import InputError
from xentail.formats import model_file
from xentail.formats.model_file import ModelFile, parse_array, read_model, write_model
from xentail.labels import TWO_WAY_LABELS

MODEL = ModelFile("lexical", TWO_WAY_LABELS, {"weights": [[0.1, 1e-300]]}, {"files": ["añejo.csv"]})


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "model.json", MODEL)
    return tmp_path / "model.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_read_model_accepts_unicode_encodings(path, encoding):
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert read_model(path) == MODEL


def test_compute_digest_ignores_provenance():
    assert replace(MODEL, provenance={}).compute_digest() == MODEL.compute_digest()
    assert (
        replace(MODEL, parameters={"weights": [[0.2, 0]]}).compute_digest()
        != MODEL.compute_digest()
    )


def test_read_model_keeps_format_1_baseline_parameters(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 1}))
    assert read_model(path) == MODEL


def test_read_model_preserves_format_1_fused_weights():
    path = Path(__file__).parent / "data/fused-format-1.json"
    old, new = json.loads(path.read_bytes())["parameters"], read_model(path).parameters
    (direct,), (english, both) = new["stages"]["untranslated"], new["stages"]["translated"]
    for route, step in {"direct": direct, "english": english, "both": both}.items():
        before, after = (" ".join(columns).split() for columns in (old[route], step["weights"]))
        assert set(Counter(after) - Counter(before)) == {"0"}
        assert not Counter(before) - Counter(after)


def test_read_model_rejects_truncated_file(path):
    content = path.read_bytes().rstrip()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="not valid JSON"):
            read_model(path)


@pytest.mark.parametrize("content", [pickle.dumps(MODEL), b"[" * 100_000, b"[]", b"\xff\xfe\x00"])
def test_read_model_rejects_other_files(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"Invalid model file .*model\.json"):
        read_model(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "Upgrade xentail"),
        ({"format": "other"}, "format is not"),
        ({"labels": ["no_entailment", "entailment"]}, "missing or invalid"),
        ({"parameters": []}, "missing or invalid"),
    ],
)
def test_read_model_rejects_invalid_field(path, change, message):
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        read_model(path)


def test_read_model_rejects_missing_or_oversized_file(path, monkeypatch):
    with pytest.raises(InputError, match="No such file"):
        read_model(path.with_name("absent"))
    monkeypatch.setattr(model_file, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over 10 bytes"):
        read_model(path)


@given(st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=2), st.lists))
def test_parse_array_rejects_invalid_value(value):
    try:
        array = parse_array({"weights": value}, "weights", 2, None)
    except InputError:
        return
    assert array.ndim == 2 and len(array) == 2 and abs(array).max(initial=0) < float("inf")
