import json

import ctranslate2
import pytest

from tests.integration.translation.tiny_models import save_checkpoint
from xentail.errors import SetupError
from xentail.resources.hardware import RuntimeConfig
from xentail.translation import TranslationService


def test_flan_t5_translates_both_directions_and_flags_unknown_script():
    service = TranslationService("hub:google/flan-t5-base", cache=False)
    text = "Le président est arrivé à Paris. Il a rencontré trois ministres."
    (french,) = service.translate([text], "fr")
    first_sentence, second_sentence = (segment.text for segment in french.segments)
    assert "president" in first_sentence.lower() and "Paris" in first_sentence
    assert "three ministers" in second_sentence
    assert not french.flags
    assert "Haus" in service.translate(["The house is small."], "en", "de")[0].text
    assert service.translate(["猫がソファで寝ている。"], "ja")[0].flags == ("empty",)


@pytest.mark.parametrize("family", ["marian", "m2m100", "nllb"])
def test_conversion_supports_each_model_family(cache_directory, tmp_path, family):
    service = TranslationService(f"hub:{save_checkpoint(tmp_path / family, family)}")
    translations = service.translate(["el gato", "el perro"], "es")
    assert [(translation.text, translation.flags) for translation in translations] == [
        ("cat", ()),
        ("dog", ()),
    ]
    assert not service.supports("de")
    assert service.supports("en", "es") == (family != "marian")


def test_conversion_reruns_only_when_checkpoint_changes(cache_directory, tmp_path):
    directory = save_checkpoint(tmp_path / "model", "marian")
    signature = TranslationService(str(directory)).get_signature()
    assert TranslationService(str(directory)).get_signature() == signature
    assert TranslationService(str(directory)).translate(["gato"], "es")[0].text == "cat"
    vocabulary = directory / "vocab.json"
    vocabulary.write_text(vocabulary.read_text().replace("cat", "kitten"))
    assert TranslationService(str(directory)).translate(["gato"], "es")[0].text == "kitten"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", json.dumps({"model_type": "bert"}), "is a bert model"),
        ("config.json", json.dumps({"model_type": "marian"}), "has no 'vocab_size'"),
        ("config.json", "{", "not a readable translation model"),
        ("model.safetensors", "cut", "not a readable translation model"),
        ("model.safetensors", None, "model.safetensors"),
        ("source.spm", None, "not a readable translation model"),
    ],
    ids=[
        "wrong_architecture",
        "incomplete_config",
        "invalid_json",
        "truncated_weights",
        "missing_weights",
        "missing_tokenizer",
    ],
)
def test_conversion_names_cause_for_invalid_checkpoint(
    cache_directory, tmp_path, name, content, cause
):
    directory = save_checkpoint(tmp_path / "model", "marian")
    (directory / name).unlink()
    if content:
        (directory / name).write_text(content)
    with pytest.raises(SetupError, match=cause):
        TranslationService(f"hub:{directory}").translate(["gato"], "es")


def save_group_checkpoint(directory, source_lang, readme=""):
    save_checkpoint(directory, "marian")
    settings = {"source_lang": source_lang, "target_lang": "eng"}
    (directory / "tokenizer_config.json").write_text(json.dumps(settings))
    (directory / "README.md").write_text(readme)
    return f"hub:{directory}"


@pytest.mark.parametrize(
    ("source_lang", "readme"),
    [
        ("ROMANCE", ""),
        ("es+it", ""),
        ("fr+fr_BE+es+es_AR+it", ""),
        ("it_es", ""),
        ("roa", "* source language(s): ita lad_Latn spa\n* target language(s): deu\n"),
        ("roa", "- **Source Language(s):** ita spa\n"),
    ],
    ids=[
        "named_group",
        "plus_list",
        "regional_codes",
        "underscore_list",
        "readme_list",
        "readme_bold_list",
    ],
)
def test_marian_supports_only_members_of_source_group(
    cache_directory, tmp_path, source_lang, readme
):
    service = TranslationService(save_group_checkpoint(tmp_path / "model", source_lang, readme))
    assert [code for code in ("es", "it", "de", "be") if service.supports(code)] == ["es", "it"]


def test_conversion_fails_on_source_group_without_members(cache_directory, tmp_path):
    with pytest.raises(SetupError, match="source_lang 'roa'"):
        TranslationService(save_group_checkpoint(tmp_path / "model", "roa")).supports("es")


def test_backend_rejects_cuda_without_gpu(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 0)
    with pytest.raises(SetupError, match="needs an NVIDIA GPU"):
        TranslationService("hub:google/flan-t5-base", runtime_config=RuntimeConfig(device="cuda"))


def test_backend_names_gpu_extra_without_cublas(monkeypatch):
    def raise_os_error(name):
        raise OSError(name)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr("ctypes.CDLL", raise_os_error)
    with pytest.raises(SetupError, match=r"libcublas.*\[gpu\]"):
        TranslationService("hub:google/flan-t5-base", runtime_config=RuntimeConfig(device="cuda"))


def test_backend_names_neural_extra_when_missing(monkeypatch):
    monkeypatch.setattr("xentail.resources.extras.find_spec", lambda module: None)
    with pytest.raises(SetupError, match=r"\.\[neural\]"):
        TranslationService("hub:google/flan-t5-base")
