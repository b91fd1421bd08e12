import pytest

from xentail import check

MUSEUM = "Dogs are not allowed in the museum."


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("Los documentos no indican el horario.", "refusal"),
        ("Wenn du willst, kann ich dir mehr dazu sagen.", "offer"),
        ("主な規則は以下のとおりです。", "lead_in"),
        ("Merci de votre question !", "greeting"),
        ("还需要别的帮助吗？", "question"),
        ("## Visitor information", "heading"),
    ],
)
def test_check_skips_non_claim_in_any_language(judge, sentence, reason):
    result = check(MUSEUM, [sentence, MUSEUM], judge=judge)
    assert result.passed and [span.reason for span in result.skipped] == [reason]


@pytest.mark.parametrize(
    ("answer", "question", "is_supported"),
    [
        ("Nein.", "Sind Hunde im Museum erlaubt?", True),
        ("Ja.", "Sind Hunde im Museum erlaubt?", False),
        ("No.", "Does the museum have a café?", False),
        ("## Dogs are welcome here", None, False),
        ("The documents do not give the price, but the museum bans dogs.", None, True),
        ("The documents do not give the price, but the museum admits dogs.", None, False),
    ],
)
def test_check_verifies_short_and_partial_answers(judge, answer, question, is_supported):
    (claim,) = check(MUSEUM, answer, question=question, judge=judge).claims
    assert (claim.status == "supported") == is_supported


@pytest.mark.parametrize(("year", "is_supported"), [(1962, True), (1948, False)])
def test_check_attributes_pronoun_to_previous_subject(judge, year, is_supported):
    source = "The pilot was born in 1962. The dentist was born in 1948."
    claim = check(source, f"There was a pilot. He was born in {year}.", judge=judge).claims[-1]
    assert (claim.status == "supported") == is_supported


def test_check_explains_conflict_and_quotes_disagreeing_source(judge):
    sources = ["The lease runs for six months.", "The lease runs for nine months."]
    (claim,) = check(sources, "El alquiler dura seis meses.", judge=judge).claims
    assert {span.source for span in claim.evidence} == {0, 1}
    assert [warning.kind for warning in claim.warnings] == ["sources_disagree"]
    (claim,) = check(sources[1], "El alquiler dura seis meses.", judge=judge).claims
    assert claim.verdict.reasons == (
        "The answer has “seis meses” where the source has “nine months”.",
    )
    assert claim.verdict.details["engine_reasons"]
