"""The training command from encoding to validation, on a tiny random checkpoint."""

import json
import string

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file

from tests.tiny_checkpoint import write_checkpoint
from xentail.training.adapter.command import main
from xentail.training.adapter.examples import (
    CONTRADICTION,
    ENTAILMENT,
    Example,
    create_group,
    write_examples,
)
from xentail.training.adapter.recipe import DEFAULT_RECIPE_PATH

pytest.importorskip("torch")
pytest.importorskip("sklearn")

VARIANT = """
[variants.tiny]
rank = 4
batch_tokens = 768
learning_rate = 1e-2
strength = 1.0
max_epochs = 4.0
excluded_languages = ["xx"]
"""


def create_example(index):
    """The letter "z" is the error."""
    generator = np.random.default_rng(index)
    text = "".join(generator.choice(list(string.ascii_lowercase[:8]), 5))
    label = CONTRADICTION if index % 2 else ENTAILMENT
    hypothesis, spans = (f"{text}z", ((5, 6, label),)) if index % 2 else (f"{text}a", ())
    languages = ("en", "xx" if index % 7 == 0 else "en")
    group = create_group("letters", str(index))
    spans = None if index % 6 == 1 else spans
    return Example(
        "letters",
        "original",
        group,
        languages,
        text,
        hypothesis,
        label,
        spans,
        str(index),
        index % 5 == 0,
    )


@pytest.fixture(scope="module")
def trained_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("adapter")
    write_checkpoint(directory / "model")
    write_examples(map(create_example, range(300)), directory / "examples.jsonl.xz")
    (directory / "recipe.toml").write_text(DEFAULT_RECIPE_PATH.read_text("utf-8") + VARIANT)
    arguments = [f"--output={directory}", f"--recipe={directory / 'recipe.toml'}", "--run=tiny"]
    arguments += [f"--model={directory / 'model'}", f"--teacher={directory / 'model'}"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return directory, arguments


def test_main_exports_an_adapter_that_finds_errors_in_unseen_examples(trained_run):
    report = json.loads((trained_run[0] / "tiny.report.json").read_text())
    for name in "letters", "LEFT-OUT letters":
        assert report[name]["adapted"]["span_f1"] > 90
        assert report[name]["adapted"]["accuracy"] > report[name]["unadapted"]["accuracy"]


def test_main_resumes_from_the_saved_state(trained_run):
    directory, arguments = trained_run
    expected = load_file(directory / "tiny.safetensors")
    (directory / "tiny.safetensors").unlink()
    result = CliRunner().invoke(main, [*arguments, "--stop-after=train"])
    actual = load_file(directory / "tiny.safetensors")
    assert "Resuming after step" in result.output
    assert all(np.array_equal(actual[key], expected[key]) for key in expected)
    assert actual["deberta.encoder.layer.1.output.dense.lora_b"].dtype == np.float16


def test_main_names_the_missing_option_without_examples(tmp_path):
    result = CliRunner().invoke(main, [f"--output={tmp_path}"])
    assert result.exit_code == 1
    assert "--data is required" in result.output
