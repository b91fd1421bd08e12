"""The import paths, names and parameters that release 0.4.0 documents."""

import inspect
from annotationlib import Format
from pkgutil import resolve_name

import pytest

import xentail
from xentail.formats import Row
from xentail.text.sentences import split_sentences

DOCUMENTED_NAMES = {
    "xentail": "Judge Pair Verdict check diff XentailError InputError SetupError TranslationError",
    "xentail.documents": "check check_log diff Document read_accepted html_report",
    "xentail.batch": "write_verdicts judge_rows",
    "xentail.formats": "Row ReadOptions read_pairs write_pairs",
    "xentail.formats.model_file": "write_model",
    "xentail.evaluation.scoring": "evaluate compare scoring_labels",
    "xentail.training.from_files": "train",
    "xentail.training.table": "extract_features FeatureTable",
    "xentail.training.fitting": "fit predict cross_validate",
    "xentail.translation": "TranslationService CutOff",
    "xentail.text.languages": "detect_language",
    "xentail.text.sentences": "split_sentences",
    "xentail.corpus.translating": "translate",
    "xentail.corpus.proposing": "propose",
    "xentail.corpus.agreeing": "agreement",
    "xentail.corpus.filtering": "apply_grades select",
    "xentail.corpus.expanding": "expand",
    "xentail.corpus.merging": "union two_way mix",
    "xentail.wordnet.index": "load_wordnet",
    "xentail.wordnet.senses": "disambiguate",
    "xentail.wordnet.features": "similarity_matrices align Comparison",
    "xentail.wordnet.similarity": "SensePairs resnik lin jiang_conrath pirro_seco wu_palmer path "
    "leacock_chodorow semsim",
    "xentail.lexical.anaphora": "resolve_pronouns SALIENCE",
    "xentail.lexical.preparation": "prepare",
    "xentail.lexical.features": "match_ngrams match_nouns_and_verbs match_entities match_chunks",
    "xentail.lexical.measures": "all_measures",
    "xentail.lexical.binding": "is_pleonastic syntactic_filter binders",
    "xentail.lexical.agreement": "agreeing_pronouns",
    "xentail.classifiers.bayes": "",
}

# Each callable's leading positional parameters, then its optional keyword parameters.
# "_" is a positional parameter whose name is not documented.
DOCUMENTED_SIGNATURES = {
    "xentail:Judge": (
        "engine",
        "translator labels text_lang hypothesis_lang min_confidence model nli_model precision "
        "threads device cache",
    ),
    "xentail:Judge.judge": ("self text hypothesis", "text_lang hypothesis_lang"),
    "xentail:Judge.judge_many": ("self _", ""),
    "xentail:Pair": (
        "text hypothesis",
        "text_lang hypothesis_lang text_translation hypothesis_translation",
    ),
    "xentail:check": ("sources claims", "judge text_lang hypothesis_lang"),
    "xentail:diff": ("a b", "judge a_lang b_lang accepted"),
    "xentail.documents:check_log": ("log", "judge"),
    "xentail.documents:Document.from_text": ("text name kind", ""),
    "xentail.documents:Document.from_bytes": ("data name", ""),
    "xentail.documents:read_accepted": ("path", ""),
    "xentail.documents:html_report": ("result", ""),
    "xentail.batch:write_verdicts": ("judge rows path", "resume"),
    "xentail.batch:judge_rows": ("judge rows", ""),
    "xentail.formats:Row": ("id _ pair label fields", ""),
    "xentail.formats:ReadOptions": (
        "",
        "gold format encoding delimiter quotes header sheet each id_column text_column "
        "hypothesis_column label_column text_lang_column hypothesis_lang_column "
        "text_translation_column hypothesis_translation_column label_order label_file",
    ),
    "xentail.formats:read_pairs": ("_ _", ""),
    "xentail.formats:write_pairs": ("_ _", ""),
    "xentail.formats.model_file:write_model": ("_ _", ""),
    "xentail.evaluation.scoring:evaluate": ("_ _", ""),
    "xentail.evaluation.scoring:compare": ("_ _", ""),
    "xentail.evaluation.scoring:scoring_labels": ("_", ""),
    "xentail.training.from_files:train": ("files engine", "classifier text_lang"),
    "xentail.translation:TranslationService": ("", ""),
    "xentail.text.languages:detect_language": ("_", ""),
    "xentail.text.sentences:split_sentences": ("_", ""),
    "xentail.corpus.expanding:expand": ("rows via service", ""),
    "xentail.wordnet.index:load_wordnet": ("", ""),
    "xentail.wordnet.similarity:SensePairs": ("_ _ _", ""),
    "xentail.wordnet.similarity:resnik": ("_", ""),
}


@pytest.mark.parametrize(("module_name", "names"), DOCUMENTED_NAMES.items(), ids=DOCUMENTED_NAMES)
def test_module_exports_documented_names(module_name, names):
    module = resolve_name(f"{module_name}:")
    assert [name for name in names.split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("qualified_name", DOCUMENTED_SIGNATURES)
def test_signature_accepts_documented_arguments(qualified_name):
    positional_names, keyword_names = map(str.split, DOCUMENTED_SIGNATURES[qualified_name])
    # Annotations may name types that are imported only for type checking.
    signature = inspect.signature(resolve_name(qualified_name), annotation_format=Format.STRING)
    bound = signature.bind(*positional_names, **dict.fromkeys(keyword_names))
    assert all(
        expected in ("_", name)
        for expected, name in zip(positional_names, bound.arguments, strict=False)
    )


@pytest.mark.parametrize("name", ["InputError", "SetupError", "TranslationError"])
def test_error_derives_from_base_error(name):
    assert issubclass(getattr(xentail, name), xentail.XentailError)


def test_row_has_documented_attributes():
    pair = xentail.Pair("El gato duerme.", "An animal sleeps.")
    row = Row("7", "", pair, "entailment", {"task": "QA"})
    assert (row.id, row.pair.text, row.label) == ("7", "El gato duerme.", "entailment")
    assert (row.fields, row.error) == ({"task": "QA"}, None)


def test_sentence_has_documented_attributes():
    _, sentence = split_sentences("It rains.\n\nIt is cold.")
    assert (sentence.text, sentence.start, sentence.line) == ("It is cold.", 11, 3)


def test_diff_result_has_documented_attributes():
    result = xentail.diff("It rains.", "")
    (finding,) = result.findings
    assert (result.direction, finding.a.text, finding.b) == ("forward", "It rains.", None)
    assert result.to_dict(texts=True)["a"] == {"file": "a", "text": "It rains."}


@pytest.mark.integration
def test_check_result_has_documented_attributes(direct_judge):
    result = xentail.check("It rains.", "Great question! It rains.", judge=direct_judge)
    (claim,) = result.claims
    assert (result.supported, len(result.skipped)) == (1, 1)
    assert (claim.status, claim.evidence[0].text) == ("supported", "It rains.")
    assert result.to_dict(texts=True)["sources"] == [{"file": "source 1", "text": "It rains."}]


@pytest.mark.integration
def test_verdict_has_documented_attributes_with_custom_translator():
    class ConstantTranslator:
        name = "constant"

        def supports(self, source, target):
            return source == "es"

        def translate(self, sentences, source, target):
            return ["The cat sleeps."] * len(sentences)

    judge = xentail.Judge(translator=ConstantTranslator(), cache=False)
    verdict = judge.judge("El gato duerme.", "A cat sleeps.", text_lang="es", hypothesis_lang="en")
    assert isinstance(verdict, xentail.Verdict)
    assert (verdict.label, verdict.unsure) == ("entailment", False)
    assert verdict.confidence == verdict.scores["entailment"]
    assert (verdict.text_lang, verdict.hypothesis_lang) == ("es", "en")
    assert verdict.translations["text"].text == "The cat sleeps."
    assert verdict.route in ("direct", "english", "both")
    assert verdict.reasons and not verdict.evidence
    assert set(verdict.details["models"]) <= {"multilingual", "broad", "english", "large"}
    assert verdict.to_dict()["translations"]["text"]["translator"] == "constant"
