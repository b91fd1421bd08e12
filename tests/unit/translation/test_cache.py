import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from xentail.translation import TranslationService
from xentail.translation.backends.chat import ChatBackend
from xentail.translation.cache import DiskCache, compute_cache_key

KEY = b"k" * 16
# Written by release 0.4.0, with the translators and sentences of the tests below.
RELEASED_CACHE = Path(__file__).parent / "fixtures/cache-0.4.0.sqlite"


class FakeTranslator:
    name = "marking"
    model = "1"

    def __init__(self):
        self.sentences = []

    def translate(self, sentences, source, target):
        self.sentences += sentences
        return ["A new translation."] * len(sentences)


@pytest.fixture
def released_cache(cache_directory):
    path = DiskCache().path
    path.parent.mkdir(parents=True)
    return shutil.copyfile(RELEASED_CACHE, path)


def replace_bytes(path, original, replacement):
    content = path.read_bytes()
    assert original in content
    path.write_bytes(content.replace(original, replacement))


def read_entries(path):
    with closing(sqlite3.connect(path)) as database:
        return dict(database.execute("SELECT key, text FROM translations"))


def translate_texts(translator, texts):
    return TranslationService(translator, cache=True).translate(texts, "es")


def test_cache_warns_once_on_corrupt_schema(cache_directory, caplog):
    cache = DiskCache()
    cache.put_entries({KEY: "cat"})
    replace_bytes(cache.path, b"CREATE TABLE", b"CREATE \xffABLE")
    assert cache.get_entries([KEY]) == cache.get_entries([KEY]) == {}
    assert caplog.text.count("without the translation cache") == 1


@pytest.mark.parametrize("corrupt_bytes", [b"now", b"n\xffw", b"\0\0\0"])
def test_cache_replaces_corrupt_entry_with_warning(cache_directory, caplog, corrupt_bytes):
    translator = FakeTranslator()
    expected = translate_texts(translator, ["Hola."])
    replace_bytes(DiskCache().path, b"A new", b"A " + corrupt_bytes)
    for _ in range(2):
        assert translate_texts(translator, ["Hola."]) == expected
    assert translator.sentences == ["Hola."] * 2
    assert caplog.text.count("checksum does not match") == 1


def test_cache_returns_every_entry_written_by_0_4_0(released_cache, caplog):
    expected = read_entries(released_cache)
    assert len(expected) == 7
    assert expected[compute_cache_key("supplied marking@1", "es", "en", "Hola.")] == "Hello."
    assert DiskCache().get_entries(expected) == expected
    assert not caplog.text


def test_service_reuses_0_4_0_entries_unless_empty(released_cache):
    translator = FakeTranslator()
    translations = translate_texts(translator, ["El niño pidió café.", "Uno.", "Dos."])
    assert [(translation.text, translation.flags) for translation in translations] == [
        ("The child ordered café.", ()),
        ("On", ("cut_off",)),
        ("A new translation.", ()),
    ]
    translate_texts(translator, ["Dos."])
    assert translator.sentences == ["Dos."]


def test_chat_strips_reasoning_from_0_4_0_entries(released_cache, monkeypatch):
    monkeypatch.setenv("XENTAIL_CHAT_URL", "http://chat.invalid/v1")
    monkeypatch.setattr(ChatBackend, "translate", FakeTranslator().translate)
    translations = translate_texts("chat:small", ["Hola.", "El gato duerme.", "Dos."])
    assert [translation.text for translation in translations] == [
        "Hello.",
        "The cat sleeps.",
        "A new translation.",
    ]


def test_cache_detects_corruption_after_migration(released_cache):
    assert translate_texts(FakeTranslator(), ["Hola."])[0].text == "Hello."
    replace_bytes(released_cache, b"Hello.", b"Jello.")
    assert translate_texts(FakeTranslator(), ["Hola."])[0].text == "A new translation."
