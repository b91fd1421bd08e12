import unicodedata
from dataclasses import replace

import pytest

from tests.fakes import FakeCrossEncoder, FakeEngine, create_fake_judge
from xentail import check
from xentail.engines.fused.engine import FusedEngine
from xentail.engines.fused.serialization import parse_cascade, read_default_model
from xentail.text.composition import compose_text

PAIRS = [
    ("Le café coûte 1 200 € en février.", "Le café coûte 1 200 € en décembre."),
    ("Élodie a été nommée à Orléans par Zoé Kelmér.", "À Orléans, Zoé Kelnér a nommé Élodie."),
    ("회의에는 삼백 명이 참석했다.", "회의에는 오백 명이 참석했다."),
    ("Thư viện có hơn mười hai nghìn cuốn sách.", "Thư viện có mười một nghìn cuốn sách."),
    ("Él pagó veintidós días.", "Según el texto, él pagó dieciséis días."),
    ("Il a été élevé là. " * 38 + "Noël a 3 épées.", "Noël a 4 épées."),
    ("Été réservé à Zoé, " * 60 + "Noël a 3 épées.", "Il a été élevé là. Noël a 4 épées."),
]


def decompose_text(text):
    return unicodedata.normalize("NFD", text)


def create_fused_judge():
    cascade = parse_cascade(read_default_model().parameters)
    engine = FusedEngine(cascade, lambda spec: FakeCrossEncoder(hidden_size=spec.hidden_size))
    return create_fake_judge(engine)


def compose_spans(spans, text):
    assert all(text[span.start : span.end] == span.text for span in spans)
    return [(compose_text(text[: span.start]), compose_text(span.text)) for span in spans]


@pytest.mark.parametrize(("premise", "hypothesis"), PAIRS, ids=lambda text: ascii(text[:8]))
def test_judge_gives_same_verdict_for_decomposed_text(premise, hypothesis):
    judge = create_fused_judge()
    texts = decompose_text(premise), decompose_text(hypothesis)
    expected, verdict = judge.judge(premise, hypothesis), judge.judge(*texts)
    ignored_fields = {"spans": (), "evidence": (), "reasons": (), "details": {}}
    assert replace(verdict, **ignored_fields) == replace(expected, **ignored_fields)
    assert compose_spans(verdict.spans, texts[1]) == compose_spans(expected.spans, hypothesis)
    assert compose_spans(verdict.evidence, texts[0]) == compose_spans(expected.evidence, premise)


@pytest.mark.parametrize(("source", "answer"), PAIRS, ids=lambda text: ascii(text[:8]))
def test_check_gives_same_claims_for_decomposed_text(source, answer):
    judge = create_fused_judge()
    texts = decompose_text(source), decompose_text(answer)
    expected, result = check(source, answer, judge=judge), check(*texts, judge=judge)
    assert compose_spans(result.claims, texts[1]) == compose_spans(expected.claims, answer)
    for claim, other in zip(result.claims, expected.claims, strict=True):
        assert claim.verdict.scores == other.verdict.scores
        assert compose_spans(claim.spans, claim.text) == compose_spans(other.spans, other.text)
        assert compose_spans(claim.evidence, texts[0]) == compose_spans(other.evidence, source)


def test_pipeline_composes_engine_input():
    engine = FakeEngine()
    create_fake_judge(engine).judge(*map(decompose_text, PAIRS[0]))
    assert engine.scored_pairs == [PAIRS[0]]
