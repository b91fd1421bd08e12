import json

import pytest

from xentail.corpus.annotation_sheets import read_sheet

CORRECTION = "El gato está dormido, señor."


@pytest.fixture
def legacy_sheet(tmp_path):
    """A sheet in a code page that detection does not consider."""
    path = tmp_path / "ana.csv"
    path.write_text(f'id,grade,correction\n1,good,"{CORRECTION}"\n', "cp850")
    return path


def test_filter_decodes_sheets_with_sheet_encoding(run, corpus_file, legacy_sheet):
    result = run("corpus", "filter", corpus_file, legacy_sheet, "--sheet-encoding", "cp850")
    assert json.loads(result.stdout)["hypothesis"] == CORRECTION


def test_grade_preserves_answers_when_repeated_with_encoding(run, corpus_file, legacy_sheet):
    options = ["--blank", "-o", legacy_sheet, "--sheet-encoding", "cp850"]
    for _ in range(2):
        assert run("corpus", "grade", corpus_file, *options).exit_code == 0
        assert read_sheet(legacy_sheet).entries[0].correction == CORRECTION


def test_agreement_decodes_sheets_with_encoding(run, tmp_path):
    paths = [tmp_path / f"{grade}.csv" for grade in ("good", "bad")]
    for path in paths:
        path.write_text(f"id,grade\naño,{path.stem}\n", "cp850")
    assert "pair año" in run("corpus", "agreement", *paths, "--encoding", "cp850").stdout
