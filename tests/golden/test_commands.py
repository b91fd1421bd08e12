"""The commands' flags and output keys. Release 0.4.0 wrote the two JSON files beside this one.

Removing or renaming a flag or a key needs an upgrade step in the changelog.
"""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

DIRECTORY = Path(__file__).parent
EXPECTED_FLAGS = json.loads((DIRECTORY / "flags.json").read_text("utf-8"))
EXPECTED_KEYS = json.loads((DIRECTORY / "output-keys.json").read_text("utf-8"))

# The keys under these depend on which models ran, or belong to a versioned format.
OPAQUE_KEYS = ("models", "routes", "parameters")


def collect_key_paths(value, prefix=""):
    """Yield the dotted path of every key in a JSON value. The items of a list share a path."""
    if isinstance(value, list):
        for item in value:
            yield from collect_key_paths(item, prefix)
    elif isinstance(value, dict):
        for key, child in value.items():
            yield prefix + key
            if key not in OPAQUE_KEYS:
                yield from collect_key_paths(child, f"{prefix}{key}.")


def read_flags(run, command):
    help_text = run(*command.split(), "--help").stdout
    declarations = re.findall(r"^  (-.*?)(?:  |$)", help_text.partition("Options:")[2], re.M)
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(declarations)))


def read_output_keys(run, command):
    """Run `command` in the working directory, and return its JSON key paths or CSV columns."""
    for name in "inputs", "stored":
        shutil.copytree(DIRECTORY / name, ".", dirs_exist_ok=True)
    result = run(*shlex.split(command))
    output_path = next(Path().glob("output.*"), None)
    output = output_path.read_text("utf-8") if output_path else result.stdout
    assert output, result.stderr
    if output_path and output_path.suffix == ".csv":
        return set(next(csv.reader(output.splitlines())))
    documents = output.splitlines() if output.startswith('{"') else [output]
    return set(collect_key_paths([json.loads(document) for document in documents]))


@pytest.mark.parametrize("command", EXPECTED_FLAGS)
def test_command_keeps_released_flags(run, command):
    assert set(EXPECTED_FLAGS[command].split()) - read_flags(run, command) == set()


@pytest.mark.parametrize(
    "command",
    [
        *EXPECTED_KEYS["unit"],
        *(pytest.param(key, marks=pytest.mark.integration) for key in EXPECTED_KEYS["integration"]),
    ],
)
def test_command_keeps_released_output_keys(run, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = (EXPECTED_KEYS["unit"] | EXPECTED_KEYS["integration"])[command]
    assert set(expected) - read_output_keys(run, command) == set()
