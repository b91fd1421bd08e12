import pytest

from xentail import InputError, check
from xentail.documents import Document, check_log


def test_check_treats_string_as_text_and_path_as_directory(judge, tmp_path):
    (path := tmp_path / "hours.txt").write_text("The shop opens at nine.")
    (tmp_path / ".hidden.txt").write_text("The shop never opens.")
    claim = ["The shop opens at nine."]
    assert check(str(path), claim, judge=judge).sources[0].text == str(path)
    result = check(tmp_path, claim, judge=judge)
    assert result.supported == 1 and [source.name for source in result.sources] == [str(path)]


def test_check_ignores_judge_label_set(judge):
    result = check("The door is red.", "The door is not red.", judge=judge.with_options(labels=2))
    assert result.counts == {"supported": 0, "contradicted": 1, "unsupported": 0}


@pytest.mark.parametrize(
    ("sources", "claims", "message"),
    [
        ("A sentence.", " \n", "no sentence to check"),
        ("A sentence.", "* * *", "no sentence to check"),
        (
            "A sentence.",
            Document.from_text("# Title\n```\ncode\n```", kind="markdown"),
            "no sentence",
        ),
        ([], "A claim.", "no text to check against"),
        (["", "---"], "A claim.", "no text to check against: source 1, source 2"),
        ([b"bytes"], "A claim.", "not bytes"),
        (["a " * 3_000_000] * 2, "A claim.", "with source 2, the sources exceed the limit"),
    ],
    ids=["blank", "no-words", "only-markup", "no-sources", "empty-sources", "bytes", "oversized"],
)
def test_check_rejects_invalid_input(judge, sources, claims, message):
    with pytest.raises(InputError, match=message):
        check(sources, claims, judge=judge)


def test_check_log_verifies_answer_against_its_passages(judge):
    opens, closed = "The shop opens at nine.", "The bridge is closed."
    result = check_log(
        [
            {"id": "a", "answer": opens, "passages": [closed, opens]},
            {"Response": opens, "retrieved_contexts": closed},
            {"answer": [{"sentence": closed}], "context": [{"title": "News", "text": closed}]},
            {"answer": closed, "passages": []},
            {"answer": "", "passages": [closed]},
            {"answer": closed, "passages": [3]},
            {"answer": closed},
        ],
        judge=judge,
    )
    assert [claim.status[:2] for claim in result.claims] == ["su", "un", "su", "un"]
    assert [claim.evidence[0].file for claim in result.claims[:3:2]] == ["passage 2", "News"]
    assert [error.split(":")[0] for error in result.errors] == ["record 5", "record 6", "record 7"]
    assert [claim["id"] for claim in result.to_dict()["claims"]] == ["a", 2, 3, 4]


def test_check_log_accepts_null_passage_and_metadata_title(judge):
    sentence = "The bridge is closed."
    stored = {"id": "6f1c", "metadata": {"source": "roads.md"}, "page_content": sentence}
    log = [
        {"answer": sentence, "passages": passages}
        for passages in ([None, sentence], [stored], [None])
    ]
    result = check_log(log, judge=judge)
    file_names = [[evidence.file for evidence in claim.evidence] for claim in result.claims]
    assert file_names == [["passage 2"], ["roads.md"], []]


@pytest.mark.parametrize("log", [[], [{"answer": " ", "passages": ["A sentence."]}], "log.jsonl"])
def test_check_log_rejects_log_without_claims(judge, log):
    with pytest.raises(InputError):
        check_log(log, judge=judge)
