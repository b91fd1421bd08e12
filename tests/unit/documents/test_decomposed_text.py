import json
import unicodedata

from tests.fakes import create_fake_judge
from xentail import check, diff

DOCUMENT = """Le café coûte {} € en février.

Voir [le résumé](résumé.md) et `user_café`.

```
print("été")
```
"""


def decompose_text(text):
    return unicodedata.normalize("NFD", text)


def test_diff_finds_no_difference_between_normalization_forms(tmp_path):
    text = DOCUMENT.format(12)
    for name, content in ("a/été.md", text), (decompose_text("b/été.md"), decompose_text(text)):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content, "utf-8")
    result = diff(tmp_path / "a", tmp_path / "b", judge=create_fake_judge())
    assert len(result.files) == 1 and not result.findings


def test_diff_locates_quantity_in_decomposed_sentence():
    a, b = (decompose_text(f"회의에는 {count} 명이 참석했다.") for count in ("삼백", "오백"))
    (finding,) = diff(a, b, judge=create_fake_judge()).findings
    (span,) = finding.b_spans
    assert finding.kind == "conflict"
    assert b[span.start : span.end] == span.text == decompose_text("오백")


def test_diff_finds_no_difference_between_forms_of_catalog_string(tmp_path):
    text = "Ouvrez `café` pour {prénom}."
    for name, message in ("a.json", text), ("b.json", decompose_text(text)):
        (tmp_path / name).write_text(json.dumps({"key": message}))
    assert not diff(tmp_path / "a.json", tmp_path / "b.json", judge=create_fake_judge()).findings


def test_check_finds_decomposed_literal_in_source():
    text = "Lisez user_café et `thé`."
    assert check(text, decompose_text(text), judge=create_fake_judge())
    assert check(decompose_text(text), text, judge=create_fake_judge())
