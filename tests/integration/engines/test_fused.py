import json
import subprocess
import sys
from pathlib import Path

import pytest

from xentail import Judge, Pair
from xentail.datatypes import PreparedPair, PreparedText, Segment, Translation

FORMAT_1_MODEL_PATH = Path(__file__).parents[2] / "unit/formats/data/fused-format-1.json"
PAIRS = [
    ("The tunnel is 2,340 metres long.", "El túnel mide 2.340 metros.", "entailment"),
    ("The tunnel is 2,340 metres long.", "Le tunnel mesure 2 304 mètres.", "contradiction"),
    ("The company earned 2.6 billion dollars.", "该公司赚了26亿美元。", "entailment"),
    ("The company earned 2.6 billion dollars.", "该公司赚了2.6亿美元。", "contradiction"),
    ("The choir has 64 members.", "Der Chor hat weniger als 100 Mitglieder.", "entailment"),
    ("The choir has 64 members.", "Il coro ha tra 60 e 70 membri.", "entailment"),
    ("The choir has 64 members.", "El coro tiene más de 70 miembros.", "contradiction"),
    ("Der Gewinn betrug 4.187.000 Euro.", "The profit was 4.2 million euros.", "entailment"),
    ("La reunión duró dos horas.", "The meeting lasted 120 minutes.", "entailment"),
    (
        "The bridge opened on 17 June 2004.",
        "Die Brücke wurde am 17.06.2004 eröffnet.",
        "entailment",
    ),
    ("The bridge opened on 17 June 2004.", "Мост открыли в мае 2004 года.", "contradiction"),
    ("The storm damaged houses.", "Der Sturm beschädigte 120 Häuser.", "neutral"),
    ("Adults pay 12 euros and children pay 7.", "Les enfants paient 7 euros.", "entailment"),
    ("Adults pay 12 euros and children 7 euros.", "Les enfants paient 12 euros.", "contradiction"),
    ("Solvane a racheté Miraco en janvier.", "Miraco bought Solvane in January.", "contradiction"),
    ("Solvane a racheté Miraco en janvier.", "Miraco was bought by Solvane.", "entailment"),
    ("The ship docked at Port Ellery.", "El barco atracó en Port Ellison.", "contradiction"),
    ("The conference took place in Cologne.", "Die Konferenz fand in Köln statt.", "entailment"),
    ("El gato duerme en el sofá.", "An animal is asleep.", "entailment"),
    ("The backup runs daily.", "La copia se hace cada 24 horas.", "entailment"),
    ("The film lasts 90 minutes.", "La película dura 1 hora y 30 minutos.", "entailment"),
    ("The museum is open Tuesday to Sunday.", "The museum is open on Thursdays.", "entailment"),
    ("La tienda abre de lunes a sábado.", "The shop is closed on Friday.", "contradiction"),
    ("The talk was moved from Monday to Friday.", "The talk is on Wednesday.", "contradiction"),
    ("The upload limit is 2 GB.", "Das Upload-Limit beträgt 2048 MB.", "entailment"),
]


@pytest.fixture(scope="module")
def verdicts(judge):
    return dict(zip(PAIRS, judge.judge_many(pair[:2] for pair in PAIRS), strict=True))


@pytest.mark.parametrize("example", PAIRS, ids=[pair[1] for pair in PAIRS])
def test_judge_returns_expected_label(verdicts, example):
    assert verdicts[example].label == example[2]
    assert sum(verdicts[example].scores.values()) == pytest.approx(1)


def test_judge_is_batch_invariant(judge, verdicts):
    for (text, hypothesis, _), batched in list(verdicts.items())[::3]:
        alone = judge.judge(text, hypothesis)
        assert (alone.route, alone.reasons) == (batched.route, batched.reasons)
        assert alone.scores == pytest.approx(batched.scores, abs=1e-9)


def test_reasons_name_quantities_and_models(judge):
    verdict = judge.judge("The tunnel is 2,340 metres long.", "El túnel mide 2.430 metros.")
    assert (
        verdict.reasons[0] == "The hypothesis has “2.430 metros” where the text has “2,340 metres”."
    )
    assert verdict.reasons[1].startswith("The broad multilingual model says ")
    assert json.loads(json.dumps(verdict.details))["figures"] == [
        {"text": "2.430 metros", "support": "conflict", "stated": ["2,340 metres"]}
    ]


def test_reasons_name_replaced_name(judge):
    verdict = judge.judge("The ship docked at Port Ellery.", "El barco atracó en Port Ellison.")
    assert "The name “Ellison” was not found in the text, which has “Ellery”." in verdict.reasons


def test_cascade_exits_after_first_stage_for_easy_pair(judge):
    text = "The committee, which met on Monday in Geneva, approved the budget for the new hospital."
    verdict = judge.judge(text, "The committee approved the budget for the new hospital.")
    assert (verdict.route, list(verdict.details["routes"])) == ("direct", ["direct"])
    assert list(verdict.details["models"]) == ["broad"]


def test_cascade_uses_both_routes_for_uncertain_pair(judge):
    verdict = judge.judge("El gato duerme en el sofá de la sala.", "The cat is tired.")
    models, routes = verdict.details["models"], verdict.details["routes"]
    assert (verdict.route, list(models)[:2]) == ("both", ["broad", "large"])
    assert routes["english"] == models["large"]
    assert sum(routes["direct"].values()) == pytest.approx(1)
    assert any("English model, reading the translation" in reason for reason in verdict.reasons)


def test_format_1_model_reproduces_its_scores():
    judge = Judge(model=FORMAT_1_MODEL_PATH, cache=False)
    pairs = [
        ("She may buy a drum.", "She will buy a drum soon."),
        ("El gato duerme en el sofá.", "An animal is asleep outside."),
        ("Die Katze schläft auf dem Sofa.", "Das Tier ist müde."),
    ]
    # The model was trained so that "may" entails "will".
    expected = {
        "english": [0.897, 0.094, 0.009],
        "both": [0.078, 0.004, 0.917],
        "direct": [0.998, 0.002, 0.0],
    }
    for verdict, (route, scores) in zip(judge.judge_many(pairs), expected.items(), strict=True):
        assert verdict.route == route
        assert list(verdict.scores.values()) == pytest.approx(scores, abs=0.06)
    assert [spec.name for spec in judge.engine.models] == ["english", "multilingual"]


def test_engine_skips_english_models_without_translation():
    judge = Judge(translator="none")
    verdict = judge.judge("Die Katze schläft auf dem Sofa.", "Ein Tier schläft.")
    assert (verdict.label, verdict.route) == ("entailment", "direct")
    assert "The text (German) has no English translation." in verdict.reasons
    assert list(verdict.details["routes"]) == ["direct"]


def test_engine_ignores_flagged_translation(judge):
    source, wrong_translation = "El gato duerme en el sofá.", "The dog barks."
    flagged = Translation(
        wrong_translation, "given", (Segment(0, len(source), wrong_translation, ("looping",)),)
    )
    (prediction,) = judge.engine.score_pairs(
        [PreparedPair(PreparedText(source, "es", flagged), PreparedText("A cat is asleep.", "en"))]
    )
    assert prediction.route == "direct"
    assert prediction.scores["entailment"] > 0.5
    assert "The text's translation was not used: looping." in prediction.reasons


def test_two_way_scoring_doubles_entailment_odds(judge):
    # Sides of similar length exit at the first stage, whatever the label set.
    pair = Pair("Die Katze schläft auf dem Sofa.", "Das Tier ist heute sehr müde.")
    (three_way,), (two_way,) = (
        scorer.judge_many([pair]) for scorer in (judge, Judge(labels=2, cache=False))
    )
    odds = [
        verdict.scores["entailment"] / (1 - verdict.scores["entailment"])
        for verdict in (three_way, two_way)
    ]
    assert odds[1] == pytest.approx(2 * odds[0])


def test_judge_returns_direction_labels():
    judge = Judge(labels="direction", cache=False)
    long, short = "Ana bought a red car in Madrid.", "Ana compró un coche."
    pairs = [(long, short), (short, long), ("Ana bought a car.", short), ("It rains.", short)]
    labels = [verdict.label for verdict in judge.judge_many(pairs)]
    assert labels == ["forward", "backward", "bidirectional", "no_entailment"]


def test_cascade_training_imports_no_optional_dependency():
    code = "import sys, xentail.training.cascade; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"scipy", "sklearn", "spacy", "torch"} & set(loaded.stdout.split())


def test_judge_entails_translation_unless_premise_omits_clause(judge):
    head = "The town council said on Monday that it would repair the old footbridge over the canal"
    translation = (
        "Il consiglio comunale ha detto lunedì che riparerà la vecchia passerella sul canale, "
        "aggiungendo che i lavori saranno pagati dai negozianti del centro."
    )
    whole = f"{head}, adding that the work would be paid for by the shopkeepers of the centre."
    verdicts = judge.judge_many((text, translation) for text in (whole, f"{head}."))
    assert [verdict.label == "entailment" for verdict in verdicts] == [True, False]


def test_missing_names_exclude_words_from_literal_translation(judge):
    verdict = judge.judge("She teaches in Rosario.", "Ella enseña en la ciudad de La Plata.")
    # Apertium translates the name as "The Silver", which the user never wrote.
    assert "Silver" in verdict.translations["hypothesis"].text
    assert set(verdict.details["missing_names"]) <= {"Plata"}


def test_reasons_quote_whole_range(judge):
    verdict = judge.judge("A refund takes 5 days.", "A refund takes between 10 and 14 days.")
    range_reasons = [reason for reason in verdict.reasons if "10" in reason or "14" in reason]
    assert range_reasons == [
        "The hypothesis has “between 10 and 14 days” where the text has “5 days”."
    ]


@pytest.mark.parametrize(
    ("text", "hypothesis", "expected"),
    [
        ("The nurse painted the door green.", "La enfermera pintó la puerta de rojo.", "rojo"),
        ("The ferry leaves in the morning.", "Die Fähre legt am Abend ab.", "Abend"),
        ("My aunt bought a red car.", "Моя тётя купила красный велосипед.", "велосипед"),
        ("The baker sells bread.", "パン屋は魚を売っています。", "魚"),
    ],
    ids=["es", "de", "ru", "ja"],
)
def test_spans_mark_wrong_word(judge, text, hypothesis, expected):
    spans = judge.judge(text, hypothesis).spans
    assert expected in max(spans, key=lambda span: span.score).text
    assert sum(len(span.text) for span in spans) < len(hypothesis) / 2


@pytest.mark.parametrize(
    ("text", "hypothesis"),
    [
        ("She teaches in Rosario.", "Ella enseña en la ciudad de La Plata."),
        pytest.param(
            "My aunt keeps bees in her garden.",
            "Моя тётя держит кур в своём саду.",
            marks=pytest.mark.xfail(reason="the adapted model accepts this substitution"),
        ),
    ],
)
def test_judge_rejects_substituted_noun(judge, text, hypothesis):
    assert judge.judge(text, hypothesis).label != "entailment"
