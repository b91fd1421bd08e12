import json

from tests.training_data import write_modality_pairs
from xentail import Judge


def test_train_command_learns_label_convention_of_training_file(run, judge, tmp_path):
    pairs_path = write_modality_pairs(tmp_path / "pairs.jsonl")
    model_path = tmp_path / "model.json"
    result = run("train", pairs_path, "--engine", "fused", "-o", model_path, "--json")
    assert result.exit_code == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["cross_validation"]["accuracy"] > report["accuracy_before"]
    pair = "She may buy a drum.", "She will buy a drum soon."
    assert judge.judge(*pair).label != "entailment"
    assert Judge(model=model_path, labels=2).judge(*pair).label == "entailment"
