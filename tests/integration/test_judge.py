import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from xentail import Judge, Pair

CAT_PAIR = "El gato duerme en el sofá.", "An animal is asleep."
FILLER_TEXT = "\n".join(
    f"The {body} committee met in the {room} hall and approved the minutes of its last meeting."
    for body in ("finance", "harbour", "schools", "parks", "housing", "roads")
    for room in ("north", "south", "old", "new", "upper")
)


def test_judge_returns_label_scores_languages_and_translations(judge):
    verdict = judge.judge(*CAT_PAIR)
    assert verdict.label == "entailment"
    assert sum(verdict.scores.values()) == pytest.approx(1)
    assert (verdict.text_lang, verdict.hypothesis_lang) == ("es", "en")
    assert "cat" in verdict.translations["text"].text
    assert json.loads(json.dumps(verdict.to_dict()))["label"] == "entailment"


def test_with_options_changes_label_set(judge):
    two_way, direction = (judge.with_options(labels=labels) for labels in (2, "direction"))
    assert two_way.verifier.indexer is judge.verifier.indexer and judge.config.labels == "3"
    assert two_way.judge(CAT_PAIR[0], "The cat is running.").label == "no_entailment"
    verdicts = direction.judge_many(
        [CAT_PAIR, CAT_PAIR[::-1], (CAT_PAIR[0], "The cat sleeps on the sofa.")]
    )
    assert [verdict.label for verdict in verdicts] == ["forward", "backward", "bidirectional"]


def test_prepare_pairs_logs_missing_translator_once(caplog):
    judge = Judge(translator="apertium", cache=False)
    pair = Pair("Paka analala kwenye sofa.", "A cat sleeps.", text_lang="sw")
    logger = logging.getLogger("xentail.pipeline")
    logger.addHandler(caplog.handler)  # The CLI disables propagation to the root logger.
    try:
        judge.prepare_pairs([pair])
        judge.prepare_pairs([pair])
    finally:
        logger.removeHandler(caplog.handler)
    assert len(set(caplog.records)) == 1 and "Swahili" in caplog.text


@pytest.mark.parametrize("line", [1, 16, 31])
@pytest.mark.parametrize(
    ("decisive_sentence", "label"),
    [
        ("The mayor resigned on Friday.", "entailment"),
        ("The mayor refused to resign.", "contradiction"),
    ],
)
def test_judge_cites_decisive_sentence_of_long_premise(judge, line, decisive_sentence, label):
    lines = FILLER_TEXT.splitlines()
    lines.insert(line - 1, decisive_sentence)
    text = "\n".join(lines)
    verdict = judge.judge(text, "La alcaldesa dimitió.")
    evidence = verdict.evidence[0]
    assert (verdict.label, evidence.text, evidence.line) == (label, decisive_sentence, line)
    assert text[evidence.start : evidence.end] == decisive_sentence


def test_judge_returns_neutral_for_unrelated_long_premise(judge):
    assert judge.judge(FILLER_TEXT, "Los pingüinos comen pescado.").label == "neutral"


@pytest.mark.parametrize(
    ("filler", "decisive_sentence"),
    [
        ("第{}委员会在大厅开会并通过了上次的会议记录。", "市长星期五辞职了。"),
        ("คณะกรรมการชุดที่{}ประชุมกันในห้องโถงและรับรองรายงานการประชุม ", "นายกเทศมนตรีลาออกเมื่อวันศุกร์ "),
        ("اجتمعت اللجنة رقم {} في القاعة ووافقت على المحضر. ", "استقال رئيس البلدية يوم الجمعة. "),
    ],
    ids=["zh", "th", "ar"],
)
def test_judge_retrieves_from_untranslated_unspaced_text(direct_judge, filler, decisive_sentence):
    text = "".join(map(filler.format, range(25))) + decisive_sentence
    verdict = direct_judge.judge(text, "The mayor resigned.")
    assert verdict.label == "entailment"
    assert decisive_sentence.strip() in verdict.evidence[0].text


def test_judge_joins_sentences_with_pronouns(judge):
    text = (
        f"Irene Voss runs the bakery. She was born in Bremen.\n{FILLER_TEXT}\n"
        "Irene Voss has two sons."
    )
    verdict = judge.judge(text, "Irene Voss nació en Bremen y tiene dos hijos.")
    assert verdict.label == "entailment"
    assert {"She was born in Bremen.", "Irene Voss has two sons."} <= {
        evidence.text for evidence in verdict.evidence
    }


def test_judge_retrieves_by_exact_number(judge):
    text = " ".join(f"Room {4100 + n} holds {20 + n} people." for n in range(120))
    supported, contradicted = judge.judge_many(
        (text, f"En la sala 4173 caben {n} personas.") for n in (93, 15)
    )
    assert (supported.label, supported.evidence[0].text) == (
        "entailment",
        "Room 4173 holds 93 people.",
    )
    assert contradicted.label == "contradiction"


def test_judge_cites_supporting_and_contradicting_sentences(judge):
    text = f"The bridge is open to lorries.\n{FILLER_TEXT}\nThe bridge is not open to lorries."
    verdict = judge.judge(text, "The bridge is open to lorries.")
    assert {(evidence.line, evidence.label) for evidence in verdict.evidence} >= {
        (1, "entailment"),
        (32, "contradiction"),
    }


@pytest.mark.parametrize("before", ["", FILLER_TEXT + "\n"], ids=["short", "long"])
@pytest.mark.parametrize(
    ("last", "label"),
    [
        ("The shop sells bread.", "entailment"),
        ("The owner plays the violin.", "neutral"),
        ("The shop is open on Sundays.", "contradiction"),
    ],
)
def test_judge_requires_entailment_of_every_hypothesis_sentence(judge, before, last, label):
    text = before + "The shop sells bread and cheese. It opens at nine. It is closed on Sundays."
    verdict = judge.judge(text, f"The shop sells cheese. The shop opens at nine. {last}")
    assert verdict.label == label
    assert [sentence["label"] for sentence in verdict.details["sentences"]] == [
        "entailment"
    ] * 2 + [label]


def test_judge_translates_only_retrieved_passages():
    class RecordingTranslator:
        received_sentences = []  # noqa: RUF012

        def translate(self, sentences, source, target):
            self.received_sentences += sentences
            return ["The mayor resigned on Friday." for _ in sentences]

    text = " ".join(f"La comisión número {n} aprobó el acta de su reunión." for n in range(40))
    verdict = Judge(translator=RecordingTranslator(), cache=False).judge(
        f"{text} La alcaldesa dimitió el viernes.", "The mayor resigned."
    )
    assert verdict.label == "entailment" and verdict.text_lang == "es"
    assert (
        0 < len(RecordingTranslator.received_sentences) < 8
        and len(json.dumps(verdict.to_dict())) < 2000
    )


def test_judge_aligns_supplied_translation_of_long_premise(judge):
    text = "Der Ausschuss tagte am Montag im Rathaus. " * 20 + "Die Brücke ist gesperrt."
    english = "The committee met on Monday. It met in the town hall. " * 20 + "The bridge is shut."
    (verdict,) = judge.judge_many([Pair(text, "The bridge is closed.", text_translation=english)])
    assert verdict.label == "entailment"
    assert verdict.translations["text"].text == "The bridge is shut."


@pytest.mark.parametrize("engine", ["wordnet", "lexical"])
def test_baseline_engines_score_long_premise(engine):
    text = f"{FILLER_TEXT}\nThe mayor of Bremen resigned on Friday."
    verdict = Judge(engine, labels=2, cache=False).judge(text, "The mayor of Bremen resigned.")
    assert (verdict.label, verdict.evidence[0].line) == ("entailment", 31)


def test_judge_is_batch_invariant_and_thread_safe(judge):
    pairs = [
        CAT_PAIR,
        (f"{FILLER_TEXT}\nIt snowed.", "Nevó."),
        (CAT_PAIR[0], "A cat sleeps. It is on a bed."),
        (f"It hailed.\n{FILLER_TEXT}", "La comisión del puerto se reunió."),
    ]
    with ThreadPoolExecutor(4) as pool:
        verdicts = list(pool.map(lambda pair: judge.judge(*pair), pairs))
    assert verdicts == list(judge.judge_many(pairs)) == list(judge.judge_many(pairs[::-1]))[::-1]
