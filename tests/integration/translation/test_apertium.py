import os
import random
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.errors import SetupError, TranslationError
from xentail.translation import TranslationService
from xentail.translation.backends.apertium import pipeline
from xentail.translation.backends.apertium.backend import (
    ApertiumBackend,
    get_modes_directory,
    list_data_files,
)
from xentail.translation.backends.apertium.tagger import TaggerModel
from xentail.translation.protocol import BackendOptions

# Includes unknown words, and words whose ambiguity classes are not in the tagger models.
WORDS = {
    "es": "el la gato casa roja duerme que como Apple no se Zzyx vino sobre bajo 12 del",
    "it": "il la gatto casa rossa dorme che stato stati come sei Zzyx dove non si 12 della",
    "en": "the cat red house sleeps like Pierce I rose publishing Zzyx effect left 12 's",
}
SPECIAL_STRINGS = [*"[]/\\$^@<>{}~#*+.,?()", "\n", "\n\n", "\r\n", "\0", ".[]", "[0]", "<n>", "^a$"]


def create_backend():
    return ApertiumBackend(BackendOptions())


@pytest.fixture(scope="module")
def apertium():
    return create_backend()


def test_apertium_translates_directly_and_through_pivot(apertium):
    assert apertium.translate(["El gato duerme."], "es", "en") == ["The cat sleeps."]
    assert apertium.translate(["Il gatto dorme."], "it", "en") == ["The cat sleeps."]
    assert apertium.translate(["The house is red."], "en", "it") == ["La casa è rossa."]
    assert not apertium.supports("ja", "en")


def test_apertium_matches_command_line_output(apertium):
    texts = ["No vino [ayer], y pagó $5 por 1/2 kilo de pan", "La casa roja ~ <es> de Ana."]
    command = ["apertium", "-u", "spa-eng"]
    expected = [subprocess.check_output(command, input=text, text=True) for text in texts]
    assert apertium.translate(texts, "es", "en") == [" ".join(text.split()) for text in expected]


@pytest.mark.parametrize(("source", "target"), [("es", "en"), ("it", "en"), ("en", "es")])
def test_apertium_output_is_independent_of_batch_order(source, target):
    generator = random.Random(0)
    parts = [f"{word} " for word in WORDS[source].split()] * 3 + SPECIAL_STRINGS
    texts = ["".join(generator.choices(parts, k=generator.randint(1, 10))) for _ in range(1000)]

    def create_service():
        return TranslationService("apertium", cache=False)

    batch_translations = dict(
        zip(texts, create_service().translate(texts, source, target), strict=True)
    )
    generator.shuffle(texts)
    sequential_service = create_service()
    for text in texts:
        assert sequential_service.translate([text], source, target) == [batch_translations[text]]
    for text in texts[:3]:  # each in new processes
        assert create_service().translate([text], source, target) == [batch_translations[text]]


@given(st.text(st.sampled_from("[]/\\$^@<>{}~#*+😀猫"), min_size=1))
def test_apertium_preserves_reserved_characters(apertium, characters):
    assert apertium.translate([f"gato {characters}"], "es", "en") == [f"Cat {characters}"]


@given(st.text(min_size=1))
def test_apertium_isolates_sentences_for_arbitrary_input(apertium, text):
    translations = apertium.translate([text, "Il gatto dorme."], "it", "en")
    assert translations[1] == "The cat sleeps."


def test_apertium_supports_concurrent_threads(apertium):
    def translate_number(number):
        return apertium.translate([f"Hay {number} gatos."] * 3, "es", "en")

    with ThreadPoolExecutor(8) as pool:
        translations = list(pool.map(translate_number, range(2, 50)))
    assert translations == [[f"There are {number} cats."] * 3 for number in range(2, 50)]


def test_tagger_model_round_trips_and_adds_class_once():
    (path,) = (
        path
        for path in list_data_files(get_modes_directory() / "ita-spa.mode")
        if path.suffix == ".prob"
    )
    model = TaggerModel(path.read_bytes())
    assert model.to_bytes() == path.read_bytes()
    assert model.add_class({"CNJSUBS", "RELN"})
    assert not TaggerModel(model.to_bytes()).add_class({"CNJSUBS", "RELN"})
    with pytest.raises(ValueError, match="not the model"):
        TaggerModel(b"another kind")


@pytest.fixture
def install_mode(tmp_path, monkeypatch):
    """Return a function that installs only spa-eng, with a regex substitution applied."""

    def write_mode(pattern, replacement):
        mode = (get_modes_directory() / "spa-eng.mode").read_text()
        (tmp_path / "modes").mkdir()
        (tmp_path / "modes/spa-eng.mode").write_text(re.sub(pattern, replacement, mode))
        monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))

    return write_mode


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [("lrx-proc", "absent-proc", "needs the program absent-proc"), ("autobil", "gone", "gone.bin")],
    ids=["program", "data_file"],
)
def test_apertium_names_missing_dependency(
    cache_directory, install_mode, pattern, replacement, cause
):
    install_mode(pattern, replacement)
    with pytest.raises(SetupError, match=cause):
        TranslationService("apertium").translate(["El gato duerme."], "es")
    auto_service = TranslationService()
    assert not auto_service.supports("es")
    assert cause in auto_service.get_setup_hint(["es"])


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo broken >&2", "exited: broken"), ("sleep 60", "timed out")],
    ids=["exit", "timeout"],
)
def test_pipeline_raises_on_exit_or_timeout(install_mode, tmp_path, monkeypatch, script, cause):
    program = tmp_path / "stage"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    install_mode("lrx-proc", str(program))
    monkeypatch.setattr(pipeline, "READ_TIMEOUT_SECONDS", 60 if "echo" in script else 1)
    with pytest.raises(TranslationError, match=cause):
        create_backend().translate(["El gato duerme."], "es", "en")


def test_pipeline_restarts_after_kill_and_exits_with_backend():
    def list_child_pids():
        return set(Path(f"/proc/self/task/{os.getpid()}/children").read_text().split())

    initial_pids, apertium = list_child_pids(), create_backend()
    apertium.translate(["gato"], "es", "en")
    os.killpg(int(min(list_child_pids() - initial_pids)), signal.SIGKILL)
    with pytest.raises(TranslationError, match="exited"):
        apertium.translate(["perro"], "es", "en")
    assert apertium.translate(["casa"], "es", "en") == ["House"]
    del apertium
    assert list_child_pids() <= initial_pids


def test_pipeline_restarts_tagger_for_unsupported_model(monkeypatch):
    monkeypatch.setattr(pipeline, "TaggerModel", Mock(side_effect=ValueError))
    texts = ["Barbara Pierce left.", "Other artists like Zzyx came.", "The house is red."]
    expected = [create_backend().translate([text], "en", "es")[0] for text in texts]
    assert create_backend().translate(texts, "en", "es") == expected


def test_apertium_uses_second_pipeline_when_first_is_busy(apertium, monkeypatch):
    process_sentences = pipeline.Pipeline.process_sentences
    nested_translations = []

    def process_after_nested_call(self, sentences):
        monkeypatch.setattr(pipeline.Pipeline, "process_sentences", process_sentences)
        nested_translations.extend(apertium.translate(["El gato duerme."], "es", "en"))
        return process_sentences(self, sentences)

    monkeypatch.setattr(pipeline.Pipeline, "process_sentences", process_after_nested_call)
    assert apertium.translate(["casa"], "es", "en") == ["House"]
    assert nested_translations == ["The cat sleeps."]


def test_apertium_selects_mode_of_regional_variant(cache_directory, tmp_path, monkeypatch, caplog):
    (tmp_path / "modes").mkdir()
    for installed_name, name in ("spa-eng", "es-pt"), ("spa-ita", "es-pt_BR"):
        (get_modes_directory() / f"{installed_name}.mode").copy(tmp_path / f"modes/{name}.mode")
    monkeypatch.setenv("APERTIUM_DATADIR", str(tmp_path))
    service = TranslationService("apertium")
    texts = [service.translate(["El gato."], "es", tag)[0].text for tag in ("pt-PT", "pt-BR")]
    assert texts == ["The cat.", "Il gatto."] and not caplog.records
