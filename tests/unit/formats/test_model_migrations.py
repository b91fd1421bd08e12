import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.engines.fused.serialization import parse_cascade, serialize_cascade
from xentail.errors import InputError
from xentail.formats.model_file import read_model, write_model
from xentail.formats.model_migrations import migrate_parameters

DATA_DIRECTORY = Path(__file__).with_name("data")
FORMAT_1_PATH = DATA_DIRECTORY / "fused-format-1.json"
FORMAT_2_PATH = DATA_DIRECTORY / "fused-format-2.json"

FORMAT_2_PARAMETERS = json.loads(FORMAT_2_PATH.read_bytes())["parameters"]

json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from(["reader", "weights", "settled"]), values)
    ),
    max_leaves=8,
)


def test_read_model_preserves_format_2_stages():
    stored = FORMAT_2_PARAMETERS
    cascade = parse_cascade(read_model(FORMAT_2_PATH).parameters)
    assert cascade.two_way_odds == stored["two_way_odds"]
    for kind, stages in cascade.stages.items():
        for stage, expected in zip(stages, stored[kind], strict=True):
            assert stage.spec.model.name == expected["reader"]
            assert stage.spec.exit_threshold == expected["settled"]
            assert stage.spec.strict_exit_threshold == expected["settled_with_care"]
            assert stage.spec.base_logit_weight == expected["plain_share"]
            assert stage.spec.base_logit_scale == expected["plain_scale"]
            expected_weights = [list(map(float, column.split())) for column in expected["weights"]]
            assert stage.weights.T.tolist() == expected_weights


@pytest.mark.parametrize(
    ("path", "expected_revisions"),
    [
        (FORMAT_1_PATH, {"english": "6f5cf0a", "multilingual": "8adb042"}),
        (
            FORMAT_2_PATH,
            {
                "english": "6f5cf0a",
                "multilingual": "8adb042",
                "broad": "b5113eb",
                "large": "b3546ea",
            },
        ),
    ],
    ids=["format-1", "format-2"],
)
def test_read_model_pins_only_the_checkpoints_in_use(path, expected_revisions):
    models = read_model(path).parameters["models"]
    assert {model["name"]: model["revision"][:7] for model in models} == expected_revisions


@pytest.mark.parametrize("path", [FORMAT_1_PATH, FORMAT_2_PATH], ids=["format-1", "format-2"])
def test_migrated_model_round_trips_in_current_format(path, tmp_path):
    model = read_model(path)
    write_model(tmp_path / "model.json", model)
    assert read_model(tmp_path / "model.json") == model
    assert (
        serialize_cascade(parse_cascade(model.parameters))["stages"] == model.parameters["stages"]
    )


@given(
    st.sampled_from(["clues", "english", "both", "two_way_odds"]), json_values, st.integers(1, 2)
)
def test_parse_cascade_rejects_invalid_migrated_parameters(key, value, version):
    feature_names = ["constant"] if version == 1 else FORMAT_2_PARAMETERS["clues"]
    parameters = {"clues": feature_names, "two_way_odds": 1, key: value}
    with pytest.raises(InputError, match="parameters"):
        parse_cascade(migrate_parameters("fused", parameters, version))
