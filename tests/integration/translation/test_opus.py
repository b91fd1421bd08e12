import json
import logging
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import ctranslate2
import pytest

from tests.integration.translation.tiny_models import build_opus_release
from tests.loopback import MockResponse
from xentail.errors import InputError, SetupError
from xentail.resources.integrity import CHECKSUM_FILE
from xentail.text.languages import normalize_language
from xentail.translation import TranslationService, UnsupportedLanguageError
from xentail.translation.backends.opus import load_catalog
from xentail.translation.setup import TranslationRoute, install_translators, list_translation_routes

RELEASE = build_opus_release()


def get_release_path(source, target="en"):
    return urlsplit(load_catalog()[source, target].url).path


def test_catalog_covers_major_languages_with_matching_readme_urls():
    languages = ["es", "it", "fr", "de", "pt", "ja", "zh", "ru", "ar", "hi"]
    assert load_catalog().keys() >= {("en", "es"), *((language, "en") for language in languages)}
    for pair, release in load_catalog().items():
        assert tuple(map(normalize_language, pair)) == pair
        assert release.url.split("/")[-2] == release.readme_url.split("/")[-2]


def test_install_converts_release_and_overrides_apertium(
    cache_directory, mirror, caplog, monkeypatch
):
    caplog.set_level(logging.INFO, "xentail")
    mirror[get_release_path("es")] = MockResponse(200, RELEASE)
    service = TranslationService()
    assert service.translate(["el gato"], "es")[0].translator == "apertium"
    previous_signature = service.get_signature()

    install_translators(["Spanish"])

    assert "University of Helsinki" in caplog.text
    assert (load_catalog()["es", "en"].directory / "LICENSE").exists()
    assert {TranslationRoute("es", "en", "opus"), TranslationRoute("it", "en", "apertium")} <= set(
        list_translation_routes()
    )
    assert service.get_signature() != previous_signature
    cat, dog, loop, unencodable = service.translate(["el gato", "el perro", "bucle", "猫"], "es")
    assert (cat.text, cat.translator, cat.flags, dog.text) == ("cat", "opus", (), "dog")
    assert loop.flags == ("cut_off", "looping")
    assert unencodable.flags == ("empty",)
    mirror.clear()
    install_translators(["es"])  # a second download would log a 404
    assert "404" not in caplog.text


def test_install_succeeds_when_concurrent(cache_directory, mirror):
    mirror[get_release_path("en", "de")] = MockResponse(200, RELEASE)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(install_translators, [["en-de"]] * 2))
    assert TranslationService("opus").translate(["perro"], "en", "de")[0].text == "dog"


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (MockResponse(503), "503"),
        (MockResponse(200, RELEASE[:999], {"Content-Length": len(RELEASE)}), "could not download"),
        (MockResponse(200, b"<html>Moved</html>"), "not an archive"),
        (
            MockResponse(200, RELEASE.replace(b"source.spm", b"source.bpe")),
            "not a complete OPUS-MT release",
        ),
    ],
    ids=["http_error", "truncated", "not_archive", "missing_tokenizer"],
)
def test_install_removes_failed_download_and_continues(cache_directory, mirror, response, cause):
    mirror |= {get_release_path("de"): response, get_release_path("ja"): MockResponse(200, RELEASE)}
    with pytest.raises(SetupError, match=cause):
        install_translators(["de", "ja"])
    assert [route.source for route in list_translation_routes() if route.translator == "opus"] == [
        "ja"
    ]
    assert sum(path.is_dir() for path in (cache_directory / "translators").iterdir()) == 1


def test_install_tolerates_failure_when_apertium_supports_pair(cache_directory):
    install_translators(["es", "en"])
    assert TranslationRoute("es", "en", "apertium") in list_translation_routes()


def test_install_rejects_language_outside_catalog(cache_directory):
    with pytest.raises(SetupError, match="no Swahili into English"):
        install_translators(["sw"])
    with pytest.raises(InputError, match="not a language code"):
        install_translators(["xx"])


@pytest.mark.parametrize("translator", ["auto", "opus"])
def test_service_does_not_download_missing_model(cache_directory, mirror, translator):
    mirror[get_release_path("de")] = MockResponse(200, RELEASE)
    with pytest.raises(UnsupportedLanguageError, match="`xentail setup de`"):
        TranslationService(translator).translate(["Der Hund"], "de")
    assert not (cache_directory / "translators").exists()


@pytest.fixture
def model_directory(cache_directory, mirror):
    mirror[get_release_path("de")] = MockResponse(200, RELEASE)
    install_translators(["de"])
    return load_catalog()["de", "en"].directory


@pytest.mark.parametrize("name", ["weights/model.bin", "source.spm", "card.json"])
def test_model_raises_setup_error_on_zeroed_bytes(model_directory, name):
    content = bytearray((model_directory / name).read_bytes())
    content[-12:-4] = bytes(8) if any(content[-12:-4]) else b"\1" * 8
    (model_directory / name).write_bytes(content)
    with pytest.raises(SetupError, match=f"{model_directory} is corrupt: {name}"):
        TranslationService().translate(["gato"], "de")


def test_model_records_checksums_when_built_by_0_4_0(model_directory):
    (model_directory / CHECKSUM_FILE).unlink()
    metadata = {
        "family": "marian",
        "revision": "1",
        "source": "de",
        "target": "en",
        "adds_end": True,
    }
    (model_directory / "card.json").write_text(json.dumps(metadata))
    service = TranslationService("opus")
    assert service.translate(["gato"], "de")[0].text == "cat"
    assert service.get_signature() == f"opus@{model_directory.name}"
    assert (model_directory / CHECKSUM_FILE).exists()


def test_opus_decodes_with_release_beam_size_and_without_unk(cache_directory, mirror, monkeypatch):
    calls = []

    class RecordingTranslator(ctranslate2.Translator):
        def translate_batch(self, batch, **options):
            calls.append((options["beam_size"], options["disable_unk"]))
            return super().translate_batch(batch, **options)

    monkeypatch.setattr(ctranslate2, "Translator", RecordingTranslator)
    mirror[get_release_path("de")] = MockResponse(200, build_opus_release(beam_size=3))
    install_translators(["de"])
    service = TranslationService("opus")
    assert service.translate(["gato"], "de")[0].text == "cat"
    assert calls == [(3, True)]
    assert service.get_signature().endswith("-beam3")
