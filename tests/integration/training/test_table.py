from xentail import Judge, Pair
from xentail.formats import Row, write_pairs
from xentail.training.table import extract_features, extract_features_from_file


def test_extract_features_groups_variants_by_normalized_source_id():
    sources = [{"source_id": 0}, {"Source ID": " 0"}, {"source_id": ""}]
    pair = Pair("A cat sleeps.", "A cat rests.", "en", "en")
    rows = [Row(f"r{index}", "", pair, None, fields) for index, fields in enumerate(sources)]
    assert extract_features(rows, Judge("wordnet")).groups == ("0", "0", "r2")


def test_extract_features_from_file_converts_labels_only_on_request(tmp_path):
    pair = Pair("A cat sleeps.", "A cat rests.", "en", "en")
    path = tmp_path / "pairs.jsonl"
    write_pairs([Row("1", "", pair, "entailment"), Row("2", "", pair, "neutral")], path)
    judge = Judge("wordnet")
    assert extract_features_from_file(path, judge).labels == ("entailment", "neutral")
    assert extract_features_from_file(path, judge, labels=2).labels[1] == "no_entailment"
