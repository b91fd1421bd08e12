import json
from pathlib import Path

import pytest

from xentail import InputError, diff
from xentail.documents import read_accepted, write_accepted
from xentail.documents.comparison import document_comparison
from xentail.documents.comparison.file_pairing import pair_files


def summarize_findings(result):
    return [
        (finding.kind, finding.a and finding.a.line, finding.b and finding.b.line)
        for finding in result.findings
    ]


def test_diff_result_serializes_text_offsets(judge):
    result = diff("It rains. The door is red.", "It rains.", judge=judge)
    serialized = json.loads(json.dumps(result.to_dict(texts=True)))
    (finding,) = serialized["findings"]
    assert "b" not in finding and serialized["links"] == [{"a": [[0, 9]], "b": [[0, 9]]}]
    assert finding["a"] == {
        "file": "a",
        "line": 1,
        "start": 10,
        "end": 26,
        "text": "The door is red.",
        "spans": [],
    }


def test_diff_keeps_finding_accepted_until_text_changes(judge, tmp_path):
    path = tmp_path / "accepted.json"
    write_accepted(diff("It rains. The door is red.", "It rains.", judge=judge).findings, path)
    accepted_ids = read_accepted(path)
    moved = diff("\n\nThe door is red.\nIt rains.", "It rains.", judge=judge, accepted=accepted_ids)
    assert (moved.findings, moved.shared, moved.to_dict()["accepted"]) == ([], 1, 1)
    assert diff(
        "It rains. The door is blue.", "It rains.", judge=judge, accepted=accepted_ids
    ).findings


@pytest.mark.parametrize("content", ["", "[]", '{"findings": [1]}', '{"format": 2}'])
def test_read_accepted_names_malformed_file(tmp_path, content):
    (path := tmp_path / "accepted.json").write_text(content)
    with pytest.raises(InputError, match=r"accepted\.json"):
        read_accepted(path)


def test_diff_never_passes_empty_or_oversized_input(judge, tmp_path, monkeypatch):
    for a, b in ("", "***"), (tmp_path, tmp_path), (tmp_path, "Text."):
        with pytest.raises(InputError):
            diff(a, b, judge=judge)
    empty_result = diff("", "A first thing. Another.", judge=judge)
    assert (summarize_findings(empty_result), empty_result.shared) == ([("only_in_b", None, 1)], 0)
    monkeypatch.setattr(document_comparison, "MAX_SENTENCES", 1)
    with pytest.raises(InputError, match="2 sentences; the limit is 1"):
        diff("It rains. It pours.", "Llueve.", judge=judge)


@pytest.mark.parametrize(
    ("directories", "pairs"),
    [
        ("en es", ["en/index.md es/index.es.md", "en/sub/use.md es/sub/use.md"]),
        ("en es", ["en/a.en.md es/A.pt-BR.html", "en/node.js.md es/node.js.md"]),
        ("en es", ["- es/new.md", "en/old.md -"]),
        ("en xx", ["en/a.md xx/a.es.md", "en/a.md xx/a.fr.md"]),
        ("docs docs/es", ["docs/a.md docs/es/a.md"]),
        ("docs docs", ["docs/a.md docs/a.es.md", "docs/b.en.md docs/b.es.md", "docs/c.md -"]),
    ],
)
def test_pair_files_matches_by_name(tmp_path, monkeypatch, directories, pairs):
    monkeypatch.chdir(tmp_path)
    expected = [
        tuple(None if name == "-" else Path(name) for name in pair.split()) for pair in pairs
    ]
    for path in filter(None, sum(expected, ())):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.with_suffix(".png").touch()
    assert pair_files(*map(Path, directories.split())) == expected


def test_pair_files_excludes_sibling_translations(tmp_path):
    for name in "a.md", "es/a.md", "fr/a.md", "it/printers.md", "os/a.md", "es/os/a.md":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    pairs = pair_files(tmp_path, tmp_path / "es")
    originals = [path.relative_to(tmp_path).as_posix() for path, _ in pairs]
    assert originals == ["a.md", "it/printers.md", "os/a.md"]
    assert pair_files(tmp_path / "es", tmp_path) == [pair[::-1] for pair in pairs]
    with pytest.raises(InputError, match="If each language has a directory"):
        pair_files(tmp_path, tmp_path)
