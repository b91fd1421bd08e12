import json
from pathlib import Path

import pytest

from xentail.runtime.cross_encoder import NliCrossEncoder
from xentail.verification.indexer import SourceIndexer

MODEL_PATH = Path(__file__).parents[1] / "formats/data/fused-format-2.json"


@pytest.fixture(autouse=True)
def fake_models(monkeypatch, tmp_path):
    """Keep the real engine, but build and load no model."""
    monkeypatch.setenv("XENTAIL_HOME", str(tmp_path))
    monkeypatch.setattr(NliCrossEncoder, "load_model", lambda self: None)
    monkeypatch.setattr(SourceIndexer, "load_encoder", lambda self: "encoder")


def test_setup_loads_checkpoints_of_trained_model(run):
    signatures = json.loads(run("setup", "--model", MODEL_PATH, "--json").stdout)["models"]
    assert any("DeBERTa-v3-base-mnli-fever-anli" in signature for signature in signatures)
