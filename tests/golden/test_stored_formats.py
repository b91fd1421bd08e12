"""Files that users keep. Release 0.4.0 wrote the sheets and accepted findings in `stored`."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from xentail import diff
from xentail.documents import read_accepted

DIFF_COMMAND = "diff docs/en docs/es --engine direct --accepted accepted-findings-1.json"


@pytest.fixture(autouse=True)
def stored_files(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def read_rows(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_grade_sheet_keeps_keys_and_columns(run):
    assert run("corpus", "grade", "corpus.csv", "--blank", "-o", "new.csv").exit_code == 0
    assert Path("new.csv").read_text("utf-8") == Path("grades-blank.csv").read_text("utf-8")


def test_grade_sheet_format_1_is_read_whole(run):
    run("corpus", "filter", "corpus.csv", "grades-a.csv", "--keep", "all", "-o", "graded.csv")
    rows = read_rows("graded.csv")
    assert [row["translation_grade"] for row in rows] == ["good", "regular", "bad"]
    assert rows[2]["hypothesis"] == "La carretera está abierta."


def test_finding_id_is_stable():
    result = diff(Path("docs/en/saw"), Path("docs/es/saw")).to_dict()
    assert [finding["id"] for finding in result["findings"]] == ["92cb73fe65d58599"]


def test_accepted_format_1_matches_only_stored_name_and_text():
    accepted = read_accepted(Path("accepted-findings-1.json"))
    english, spanish = Path("docs/en/saw"), Path("docs/es/saw")
    assert diff(english, spanish, accepted=accepted).passed
    for directory in english, spanish:
        shutil.copy(directory / "index.md", directory / "blade.md")
    (english / "index.md").write_text("Adults must not use it.")
    assert len(diff(english, spanish, accepted=accepted).findings) == 2


def test_accepted_format_1_warns_of_entry_with_several_matches(run):
    for path in Path("docs/en/tank.md"), Path("docs/es/tank.md"):
        path.unlink()
    result = run(*DIFF_COMMAND.split())
    assert result.exit_code == 0
    assert "'en/kettle/index.md', 'en/saw/index.md'" in result.stderr


@pytest.mark.integration
def test_accept_migrates_format_1(run):
    assert run(*DIFF_COMMAND.split()).exit_code == 0
    migration = run(*DIFF_COMMAND.split(), "--accept")
    assert "0 added, 0 removed, 4 migrated from format 1" in migration.stderr
    content = json.loads(Path("accepted-findings-1.json").read_text("utf-8"))
    assert (content["format"], len(content["findings"])) == (2, 5)
    assert run(*DIFF_COMMAND.split()).exit_code == 0

    for language in "en", "es":
        shutil.copytree(f"docs/{language}/saw", f"docs/{language}/drill")
    assert run(*DIFF_COMMAND.split()).exit_code == 1
