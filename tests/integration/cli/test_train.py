import hashlib
import json
from itertools import product

import pytest

from xentail import Judge
from xentail.formats import write_records
from xentail.formats.model_file import read_model

ENGLISH_OPTIONS = "--text-lang", "en", "--hypothesis-lang", "en"


def generate_records():
    for subject, noun in product(["Mary", "The farmer", "A judge"], ["boat", "horse", "piano"]):
        text = f"{subject} bought a {noun} in Paris."
        yield {"text": text, "hypothesis": f"{subject} bought a {noun}.", "label": "entailment"}
        yield {"text": text, "hypothesis": "The river flooded the valley.", "label": "neutral"}
        yield {
            "text": text,
            "hypothesis": f"{subject} never buys anything.",
            "label": "contradiction",
        }


@pytest.fixture
def pairs_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records(generate_records(), tmp_path / "pairs.csv")
    (tmp_path / "two.csv").write_text(
        "text,hypothesis,label\nA cat ran.,It snows.,no\nA b.,A b.,\n"
    )
    return tmp_path / "pairs.csv"


@pytest.fixture
def train_model(run, pairs_path):
    def run_train(*arguments):
        result = run("train", *arguments, *ENGLISH_OPTIONS, "-o", "model.json")
        assert result.exit_code == 0, result.stderr
        return result, read_model(pairs_path.with_name("model.json"))

    return run_train


@pytest.mark.parametrize("engine", ["wordnet", "lexical"])
@pytest.mark.parametrize("classifier", ["svm", "mlp", "bayes"])
def test_trained_baseline_predicts_labels(train_model, engine, classifier):
    train_model("pairs.csv", "--engine", engine, "--classifier", classifier, "--folds", 0)
    judge = Judge(model="model.json")
    text = "The king bought a house in Rome."
    verdicts = judge.judge_many([(text, "The king bought a house."), (text, "The storm is near.")])
    assert [verdict.label for verdict in verdicts] == ["entailment", "neutral"]
    assert judge.get_signature()["model"].startswith(classifier)
    max_length = judge.engine.max_premise_length
    assert max_length < 100 if engine == "wordnet" else max_length is None


def test_train_records_provenance(train_model, pairs_path):
    result, model = train_model("pairs.csv", "--engine", "lexical", "--json")
    provenance = model.provenance
    digest = hashlib.sha256(pairs_path.read_bytes()).hexdigest()
    assert provenance["files"] == [{"name": "pairs.csv", "pairs": 27, "sha256": digest}]
    assert provenance["pairs"] == {"entailment": 9, "neutral": 9, "contradiction": 9}
    assert provenance["features"]["spacy"].startswith("en_core_web_sm")
    assert (
        provenance["cross_validation"]["folds"],
        provenance["cross_validation"]["accuracy"],
    ) == (10, 1)
    assert json.loads(result.stdout).items() >= provenance.items()


@pytest.mark.parametrize(("engine", "name"), [("wordnet", "f.arff"), ("lexical", "f.csv")])
def test_train_gives_same_model_from_feature_file(run, train_model, engine, name):
    assert (
        run("features", "pairs.csv", "--engine", engine, *ENGLISH_OPTIONS, "-o", name).exit_code
        == 0
    )
    direct = train_model("pairs.csv", "--engine", engine)[1]
    # A file of features has no texts, so its model records no premise length.
    expected_parameters = dict(direct.parameters)
    expected_parameters.pop("max_premise_length", None)
    assert train_model(name)[1].parameters == expected_parameters
    assert train_model(name, "pairs.csv")[1].compute_digest() == direct.compute_digest()


def test_train_applies_label_file_to_feature_file(run, train_model, pairs_path):
    assert run("features", "pairs.csv", "--engine", "wordnet", "-o", "f.arff").exit_code == 0
    pairs_path.with_name("gold.txt").write_text("yes\nno\nno\n" * 9)
    model = train_model("f.arff", "--label-file", "gold.txt")[1]
    assert model.provenance["pairs"] == {"entailment": 9, "no_entailment": 18}


def test_train_is_two_way_with_two_way_file(train_model):
    result, model = train_model("pairs.csv", "two.csv", "--engine", "lexical")
    assert model.provenance["pairs"] == {"entailment": 9, "no_entailment": 19}
    assert "1 pairs have no label" in result.stderr
    assert "--model model.json --labels 2" in result.stdout


def test_train_defaults_to_fused_engine(train_model):
    result, model = train_model("pairs.csv", "two.csv", "pairs.csv")
    assert (model.engine, len(model.labels)) == ("fused", 2)
    assert "27 pairs are in an earlier file" in result.stderr
    assert "cross-validation: accuracy" in result.stdout


def test_features_exports_unlabeled_pairs(run, pairs_path):
    assert (
        run(
            "features", "two.csv", "--engine", "lexical", *ENGLISH_OPTIONS, "-o", "f.arff"
        ).exit_code
        == 0
    )
    rows = pairs_path.with_name("f.arff").read_text().split("@DATA")[1].split()
    assert [row.split(",")[-1] for row in rows] == ["no_entailment", "?"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train pairs.csv two.csv --engine lexical --labels 3 -o m", "two.csv does not have three"),
        ("train pairs.csv --engine direct -o m", "must be one of fused, wordnet, lexical"),
        ("train pairs.csv --classifier svm -o m", "for the wordnet and lexical engines"),
        ("train pairs.csv --engine lexical --folds 28 -o m", "cannot make 28 folds"),
        ("train pairs.csv --engine lexical -o pairs.csv", "is the same file"),
        ("train pairs.csv --engine lexical -o absent/m", "there is no directory absent"),
        ("train two.csv --engine lexical -o m", "no pair is labeled entailment"),
        ("features pairs.csv --engine lexical -o pairs.csv", "is the same file"),
        ("train pairs.csv --label-file two.csv -o two.csv", "is the same file"),
        ("batch pairs.csv --model two.csv -o two.csv", "is the same file"),
        ("eval pairs.csv --compare two.csv --predictions two.csv", "is the same file"),
        ("eval pairs.csv --report out --predictions out", "is the same file"),
        ("features pairs.csv --engine lexical -o -", "Specify a file"),
        ("features two.csv --engine lexical --labels 3 -o m", "labels set to 3"),
    ],
)
def test_invalid_arguments_write_nothing(run, pairs_path, arguments, message):
    contents_before = {path: path.read_bytes() for path in pairs_path.parent.iterdir()}
    result = run(*arguments.split(), *ENGLISH_OPTIONS)
    assert result.exit_code == 2
    assert message in result.stderr
    assert {path: path.read_bytes() for path in pairs_path.parent.iterdir()} == contents_before
