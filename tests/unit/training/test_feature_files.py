from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from xentail.errors import InputError
from xentail.formats import ReadOptions
from xentail.lexical import FEATURE_NAMES
from xentail.training.feature_files import is_feature_file, read_features, write_features
from xentail.training.table import FeatureTable

ARFF = """@relation lexical
@attribute ngram real
@attribute chunk real
@attribute class {entailment,no_entailment}
@data
0.5,2,entailment
0.125,0,no_entailment
"""
CSV = "ngram,chunk,label\n0.5,2,entailment\n0.125,0,no_entailment\n"


def create_table(values, labels):
    ids = tuple(str(number) for number in range(1, len(values) + 1))
    return FeatureTable("lexical", FEATURE_NAMES, values, tuple(labels), ids, ids)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("features")


@given(
    arrays(float, (3, 5), elements=st.floats(-1e6, 1e6)),
    st.lists(st.text("ab'\"%,=ñ1", min_size=1), min_size=3, max_size=3),
    st.sampled_from(["arff", "csv", "tsv", "jsonl"]),
)
def test_write_features_round_trips_exactly(directory, values, groups, extension):
    table = replace(create_table(values, ["neutral", None, "entailment"]), groups=tuple(groups))
    write_features(table, directory / f"f.{extension}")
    loaded = read_features(directory / f"f.{extension}")
    assert (loaded.values == values).all()
    assert vars(loaded) | {"values": None} == vars(table) | {"values": None}


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("f.arff", ARFF.replace("\n", "\r\n"), "utf-8-sig"),
        ("f.ARFF", ARFF.upper(), "utf-16"),
        ("f.txt", "% Réglé à la main\n\n" + ARFF.replace("\n", "\n\n"), "cp1252"),
        ("f.arff", ARFF.replace(" ", "\t").replace(",", " , "), "ascii"),
        ("f.arff", ARFF.replace("no_entailment", "NO").replace("entailment", "YES"), "ascii"),
        ("f.arff", ARFF.replace("ngram real", "'N Gram' numeric"), "ascii"),
        ("f.arff", ARFF.replace("0.125,0,no_entailment", "{0 0.125,2 no_entailment}"), "ascii"),
        ("f.arff", ARFF.replace(",", "\t"), "ascii"),
        ("f.arff", ARFF.replace(",", " ").replace("\n", " % it's checked\n"), "ascii"),
        ("f.arff", ARFF.replace("class {", "class{").replace("real", "integer"), "ascii"),
        ("f.arff", ARFF.replace("0.5,2,entailment", "{0 0.5, 1 '2'}, {1}"), "ascii"),
        ("f.csv", CSV.replace(",", ";").replace(".", ","), "utf-8-sig"),
        ("f.csv", "My features\n\n" + CSV.upper().replace("\n", "\r\n,,\r\n"), "ascii"),
        ("f.txt", CSV.replace(",", "\t").replace("label", "class"), "utf-16"),
        ("f.csv", CSV.replace("0.125", "1.25E-01").replace("ngram", "N-Gram"), "ascii"),
    ],
    ids=[
        "bom_crlf",
        "uppercase_utf16",
        "comment_cp1252",
        "extra_whitespace",
        "yes_no",
        "quoted_attribute",
        "sparse_row",
        "tab_separated",
        "trailing_comments",
        "integer_type",
        "weighted_sparse_row",
        "decimal_comma",
        "title_and_blank_rows",
        "tsv_utf16",
        "scientific_notation",
    ],
)
def test_read_features_accepts_format_variants(directory, name, content, encoding):
    (directory / name).write_bytes(content.encode(encoding))
    assert is_feature_file(directory / name, ReadOptions())
    table = read_features(directory / name)
    assert table.names == ("ngram", "chunk")
    assert table.values.tolist() == [[0.5, 2], [0.125, 0]]
    assert table.labels == ("entailment", "no_entailment")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.arff", ARFF.replace("chunk", "Named Entity"), "line 3: .*needs quotes"),
        ("f.arff", ARFF.replace("0.5", "0,5"), "line 6: .*one value for each"),
        ("f.arff", ARFF.replace("0.5", "half"), "line 6: .*not a number"),
        ("f.arff", ARFF.replace("0.5", "?"), "line 6: ngram is missing"),
        ("f.arff", ARFF.replace("2,entailment", "2,entailment,{0.5}"), "line 6: the row weight"),
        ("f.arff", ARFF.replace("2,entailment", "2,entailment,{1e9}"), "exceeds the limit"),
        ("f.arff", ARFF.replace("2,entailment", "2,maybe"), "line 6: .*not one that"),
        ("f.arff", ARFF[: ARFF.index("0.5")], "has no rows"),
        ("f.arff", '% source_id: ["a"]\n' + ARFF, "an id for each of the 2 rows"),
        ("f.arff", CSV, "not ARFF"),
        ("f.csv", CSV.replace("0.5", "nan"), "line 2: ngram is 'nan'"),
        ("f.csv", CSV.replace("0.5", "1e300"), "line 2: ngram is '1e300'"),
        ("f.csv", CSV.replace("0.5", "0,5"), "line 2: the row has 4 cells"),
        ("f.csv", CSV.replace("chunk", "resnik"), "features of one engine"),
        ("f.csv", CSV.replace("label", "verdict"), "label_column"),
        ("f.csv", CSV.replace("no_entailment", "0"), "line 3: the label '0' is not known"),
    ],
    ids=[
        "unquoted_attribute",
        "decimal_comma",
        "non_numeric",
        "missing_value",
        "fractional_weight",
        "excessive_weight",
        "undeclared_label",
        "no_rows",
        "source_id_count",
        "csv_as_arff",
        "nan",
        "out_of_range",
        "extra_cell",
        "mixed_engines",
        "no_label_column",
        "unknown_label",
    ],
)
def test_read_features_reports_cause_and_location(directory, name, content, message):
    (directory / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_features(directory / name)


@given(st.integers(0, len(ARFF)), st.integers(0, 9), st.text("@%{}'\"\\, \n?0a", max_size=4))
def test_read_features_raises_only_input_error_for_mutated_arff(
    directory, offset, length, inserted
):
    (directory / "f.arff").write_text(ARFF[:offset] + inserted + ARFF[offset + length :])
    try:
        assert np.isfinite(read_features(directory / "f.arff").values).all()
    except InputError as error:
        assert "f.arff" in str(error)


def test_read_features_repeats_row_in_one_group_when_weighted(directory):
    (directory / "f.arff").write_text(ARFF.replace("2,entailment", "2,entailment,{2}"))
    table = read_features(directory / "f.arff")
    assert table.values.tolist() == [[0.5, 2], [0.5, 2], [0.125, 0]]
    assert table.groups == ("1", "1", "2")


def test_is_feature_file_is_false_for_pairs_with_feature_column(directory):
    (directory / "f.csv").write_text("text,hypothesis,path,chunk,label\nA.,B.,a.txt,3,yes\n")
    assert not is_feature_file(directory / "f.csv", ReadOptions())
