import json

import pytest

SPANISH = "El gato duerme en el sofá.\n\nHay tres perros en la casa."
ENGLISH = "The cat sleeps in the sofa.\n\nThere are three dogs in the house.\n"


@pytest.fixture(autouse=True)
def empty_cache_directory(tmp_path, monkeypatch):
    """Hide the installed OPUS-MT models, so that Apertium translates."""
    monkeypatch.setattr("xentail.translation.backends.opus.get_cache_directory", lambda: tmp_path)
    monkeypatch.setattr("xentail.translation.cache.get_cache_directory", lambda: tmp_path)


def test_translate_gives_same_output_for_each_input_kind(run, tmp_path):
    path = tmp_path / "note"
    path.write_text(SPANISH, "utf-16", newline="\r\n")
    for arguments in [SPANISH], [path], ["--file", path], ["-"], []:
        result = run("translate", *arguments, input=SPANISH)
        assert (result.exit_code, result.stdout) == (0, ENGLISH)


def test_translate_json_has_sentence_offsets(run):
    result = json.loads(
        run("translate", "Yes. The house is red.", "--to", "Spanish", "--json").stdout
    )
    assert (result["source"], result["target"], result["translator"]) == ("en", "es", "apertium")
    assert result["segments"][1] == {"start": 5, "end": 22, "text": "La casa es roja.", "flags": []}


def test_translate_reports_line_of_flagged_sentence(run):
    result = run("translate", "El gato duerme.\n\nZzyx qwert plugh xyzzy.", "--from", "es")
    assert result.stderr == "line 3, untranslated: Zzyx qwert plugh xyzzy.\n"


def test_translate_escapes_control_characters(run):
    assert run("translate", "The cat \x1b[2Jsleeps.", "--from", "en").stdout == (
        "The cat \ufffd[2Jsleeps.\n"
    )


def test_translate_decodes_file_with_encoding_option(run, tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Café £5.", "cp850")
    assert run("translate", path, "--from", "en", "--encoding", "cp850").stdout == "Café £5.\n"


def test_translate_writes_cache_only_with_cache_option(run, tmp_path):
    run("translate", SPANISH, "--no-cache")
    run("translate", SPANISH)
    assert not list(tmp_path.iterdir())
    run("translate", SPANISH, "--cache")
    assert list(tmp_path.iterdir())
    assert run("translate", "--clear-cache").exit_code == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Die Katze schläft auf dem Sofa."], "`xentail setup de`"),
        (["12345"], "Specify it with --from"),
        (["  "], "is empty"),
        (["mistyped.txt"], "No such file"),
        ([SPANISH, "--to", "xx"], "not a language code"),
        ([SPANISH, "--translator", "none"], "is disabled"),
    ],
    ids=["no-translator", "no-language", "empty", "missing-file", "invalid-target", "disabled"],
)
def test_translate_reports_error_in_one_line(run, arguments, message):
    result = run("translate", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_translate_parses_markdown(run, tmp_path):
    path = tmp_path / "note.md"
    path.write_text("El **gato** duerme.\n\n```\ncode\n```\n\nZzyx qwert plugh xyzzy.\n")
    result = run("translate", path, "--from", "es")
    assert result.stdout.startswith("The cat sleeps.\n") and "code" not in result.stdout
    assert "1 skipped (code block: 1)\nline 7, untranslated" in result.stderr


def test_translate_runs_apertium_without_neural_extra(run, monkeypatch):
    monkeypatch.setattr("xentail.resources.extras.find_spec", lambda module: None)
    assert run("translate", SPANISH).stdout == ENGLISH
