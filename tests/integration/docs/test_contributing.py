"""Applies the extension examples in CONTRIBUTING.md to a copy of the package."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[3]
EXAMPLE_PATTERN = r"```py\n# (\S+)\n(.*?)```.*?`([\w/]+/registry\.py)`.*?```diff\n(.*?)```"


@pytest.fixture(scope="module")
def run_extended_command(tmp_path_factory):
    directory = tmp_path_factory.mktemp("package")
    shutil.copytree(ROOT / "src", directory / "src")
    guide = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    for module_path, code, registry_path, patch in re.findall(EXAMPLE_PATTERN, guide, re.DOTALL):
        (directory / module_path).write_text(code, "utf-8")
        registry = directory / "src/xentail" / registry_path
        source = registry.read_text("utf-8")
        for context_line, added_line in re.findall(r"^ (.*\n)\+(.*\n)", patch, re.MULTILINE):
            assert context_line in source
            source = source.replace(context_line, context_line + added_line)
        registry.write_text(source, "utf-8")

    def run_command(*arguments):
        environment = os.environ | {"PYTHONPATH": str(directory / "src")}
        command = [sys.executable, "-m", "xentail", *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    return run_command


def test_translator_example_translates(run_extended_command):
    arguments = "translate", "Llueve.", "--from", "es", "--translator", "glossary"
    assert run_extended_command(*arguments) == "It rains.\n"


def test_engine_and_format_examples_judge_yaml_file(run_extended_command, tmp_path):
    input_path, output_path = tmp_path / "pairs.yaml", tmp_path / "verdicts.yaml"
    input_path.write_text("text: It rains now\nhypothesis: It rains\n", "utf-8")
    run_extended_command("batch", input_path, "--engine", "overlap", "-o", output_path)
    verdict = yaml.safe_load(output_path.read_text("utf-8"))
    assert (verdict["label"], verdict["confidence"]) == ("entailment", 1)
