import pytest

from xentail.corpus.translating import translate
from xentail.datatypes import Pair
from xentail.errors import SetupError
from xentail.formats import Row, read_pairs
from xentail.translation import TranslationService


@pytest.mark.parametrize("extension", ["xml", "csv", "xlsx", "jsonl"])
def test_translate_command_preserves_fields_with_apertium(run, tmp_path, extension):
    source, output = tmp_path / "pairs.xml", tmp_path / f"es.{extension}"
    source.write_text(
        '<entailment-corpus><pair id="a7" entailment="NO" task="QA">'
        "<t>The dog eats in the garden.</t><h>The house is red.</h></pair></entailment-corpus>"
    )
    arguments = "--to", "Spanish", "--side", "both", "--translator", "apertium", "--no-cache"
    assert run("corpus", "translate", source, *arguments, "-o", output).exit_code == 0
    [row] = read_pairs(output)
    assert (row.id, row.label) == ("a7", "no_entailment")
    assert row.pair == Pair("El perro come en el jardín.", "La casa es roja.", "es", "es")
    assert row.fields == {
        "task": "QA",
        "text_original": "The dog eats in the garden.",
        "text_original_lang": "en",
        "text_translator": "apertium",
        "hypothesis_original": "The house is red.",
        "hypothesis_original_lang": "en",
        "hypothesis_translator": "apertium",
    }


def test_translate_locates_unsupported_language_pair():
    with pytest.raises(SetupError, match=r"row 1: .*English into Japanese"):
        translate(
            [Row("1", "row 1", Pair("A dog.", "A cat.", "en", "en"))],
            "ja",
            TranslationService("apertium", cache=False),
        )
