"""Finding ids. Each translation is empty, which gives a finding without loading a model."""

import json
import shutil
from pathlib import Path

import pytest

from xentail import InputError, diff
from xentail.documents import accept_findings, read_accepted, write_accepted


def write_omission(english_path, spanish_path):
    for path, text in (Path(english_path), "Keep it dry."), (Path(spanish_path), ""):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def compute_ids(a, b):
    return [finding.id for finding in diff(Path(a), Path(b)).findings]


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    (directory := tmp_path / "project").mkdir()
    monkeypatch.chdir(directory)
    write_omission("en/lamp/index.md", "es/lamp/index.md")
    return directory


def test_accepted_finding_does_not_hide_other_directory():
    path = Path("accepted.json")
    write_accepted(diff(Path("en"), Path("es")).findings, path)
    content = json.loads(path.read_text())
    assert content["format"] == 2
    assert content["findings"][0]["files"] == ["en/lamp/index.md", "es/lamp/index.md"]
    assert diff(Path("en"), Path("es"), accepted=read_accepted(path))

    write_omission("en/fan/index.md", "es/fan/index.md")
    result = diff(Path("en"), Path("es"), accepted=read_accepted(path))
    assert not result
    assert [finding.a.file for finding in result.findings] == ["en/fan/index.md"]


def test_finding_id_differs_between_languages():
    shutil.copytree("es", "fr")
    assert compute_ids("en", "es") != compute_ids("en", "fr")


def test_finding_id_ignores_spelling_of_arguments(project_directory, monkeypatch):
    expected = compute_ids("en", "es")
    assert compute_ids("en/lamp/index.md", "es/lamp/index.md") == expected
    assert compute_ids(project_directory / "en", "en/../es") == expected
    monkeypatch.chdir(project_directory.parent)
    shutil.copytree("project", "checkout")
    assert compute_ids("checkout/en", "checkout/es") == expected


def test_top_level_finding_id_does_not_match_nested_file_as_format_1():
    write_omission("docs/index.md", "docs/index.es.md")
    accepted = compute_ids("docs", "docs")
    write_omission("docs/fan/index.md", "docs/fan/index.es.md")
    result = diff(Path("docs"), Path("docs"), accepted=accepted)
    assert [finding.a.file for finding in result.findings] == ["docs/fan/index.md"]


def test_read_accepted_rejects_later_format():
    (path := Path("accepted.json")).write_text('{"format": 3, "findings": []}')
    with pytest.raises(InputError, match="has format 3"):
        read_accepted(path)


def test_diff_reports_each_missing_language_of_page():
    for name in "fan.md", "fan.es.md", "lamp.md", "lamp.es.md", "lamp.fr.md", "lamp.de.md":
        Path(name).write_text("Keep it dry." if name == "fan.md" else "")
    for directory in "en", "es":
        shutil.rmtree(directory)
    findings = diff(Path(), Path()).findings
    assert [finding.files[1] for finding in findings] == ["fan.es.md", "fan.de.md", "fan.fr.md"]
    assert findings[2].reason.endswith("missing or empty: fan.fr.md")
    assert compute_ids(Path.cwd(), Path.cwd()) == [finding.id for finding in findings]


def test_accept_findings_replaces_stale_ids():
    path = Path("accepted.json")
    result = accept_findings(diff(Path("en"), Path("es"), accepted={"stale"}), path, {"stale"})
    assert result.passed
    assert read_accepted(path) == set(compute_ids("en", "es"))
