import json

from xentail import check
from xentail.documents import Document

ANSWER = """---
model: none
---
# Respuesta

Según el contexto, la garantía dura tres años [1]. El filtro no se puede lavar en el lavavajillas.

```
not a claim
```

- El hervidor se fabrica en Noruega.
- La tienda abre a las nueve.
"""


def test_check_reports_status_and_evidence_location(judge, manual):
    sources = [manual("en"), "Welcome.\nThe shop opens at nine."]
    result = check(sources, Document.from_text(ANSWER, "answer.md", "markdown"), judge=judge)
    assert [(claim.line, claim.status) for claim in result.claims] == [
        (6, "supported"),
        (6, "contradicted"),
        (12, "unsupported"),
        (13, "supported"),
    ]
    top_evidence = [claim.evidence[0] for claim in result.claims if claim.status != "unsupported"]
    assert list(map(str, top_evidence)) == ["en.md:41", "en.md:37", "source 2:2"]
    assert result.supported == 0.5
    assert [(span.reason, span.text) for span in result.skipped if span.file == "answer.md"] == [
        ("front_matter", "model: none"),
        ("heading", "Respuesta"),
        ("code_block", "not a claim"),
    ]

    serialized = json.loads(json.dumps(result.to_dict(texts=True)))
    for claim in serialized["claims"]:
        assert serialized["document"]["text"][claim["start"] : claim["end"]] == claim["text"]
        assert claim["label"] == max(claim["scores"], key=claim["scores"].get)
        for evidence in claim["evidence"]:
            source = serialized["sources"][evidence["source"]]
            assert source["text"][evidence["start"] : evidence["end"]] == evidence["text"]


def test_check_finds_contradiction_outside_most_similar_sentence(judge):
    source = "The night train leaves the capital every evening. Dogs are not allowed on board."
    (claim,) = check(source, "يُسمح بالكلاب على متن القطار.", judge=judge).claims
    assert (claim.status, claim.evidence[0].text) == (
        "contradicted",
        "Dogs are not allowed on board.",
    )


def test_check_does_not_use_header_row_as_evidence(judge):
    source = "| Room | Balcony |\n|---|---|\n| Garden | ❌ |\n| Harbour | ✅ |\n"
    claims = "The Garden room has a balcony.\n\nThe Harbour room has a balcony."
    result = check([source], claims, judge=judge)
    assert [claim.status == "supported" for claim in result.claims] == [False, True]
    assert [span.reason for span in result.skipped] == ["source_table_header"]
