import numpy as np

from benchmarks.weka_peer import predict_with_weka
from xentail.labels import THREE_WAY_LABELS
from xentail.lexical import FEATURE_NAMES
from xentail.training.feature_files import write_features
from xentail.training.fitting import fit, predict
from xentail.training.table import FeatureTable


def test_bayes_agrees_with_weka_on_exported_arff(tmp_path):
    generator = np.random.default_rng(0)
    classes = generator.integers(3, size=400)
    values = generator.normal(classes[:, None], 2, (400, 5))
    values[:, 3:] = values[:, 3:].round()  # discrete, like the entity and chunk features
    labels = tuple(THREE_WAY_LABELS[index] for index in classes)
    ids = tuple(map(str, range(400)))
    table = FeatureTable("lexical", FEATURE_NAMES, values, labels, ids, ids)
    train, test = table.select_rows(range(200)), table.select_rows(range(200, 400))
    write_features(train, tmp_path / "train.arff")
    write_features(test, tmp_path / "test.arff")
    weka_labels = predict_with_weka(
        "bayes", tmp_path / "train.arff", tmp_path / "test.arff", THREE_WAY_LABELS
    )
    assert weka_labels == predict(fit(train, "bayes"), test)
