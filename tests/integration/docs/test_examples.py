"""Runs the code blocks of the README and the manual, and compares their output."""

import doctest
import re
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

import click
import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

from tests.server_runner import run_server
from xentail.cli import main

ROOT = Path(__file__).parents[3]
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if re.search("^```(python|console|sh)$", page.read_text("utf-8"), re.MULTILINE)
]
DEFAULT_SERVER_URL = "http://127.0.0.1:8000"


def elide_scores(output):
    """Remove the percentages, which vary slightly between processors."""
    return re.sub(r"[\d.]+%", "%", output).strip()


def run_console_command(command, run, judge):
    """Return the standard output of a successful `xentail`, `curl` or `cat` command."""
    program, *arguments = shlex.split(command)
    if program == "xentail":
        result = run(*arguments)
        exit_codes = (0, 1) if arguments[0] in ("check", "diff") else (0,)
        assert result.exit_code in exit_codes, (command, result.stderr)
        return result.stdout
    if program == "curl":
        with run_server(judge) as client:
            url = str(client.base_url).rstrip("/")
            arguments = [argument.replace(DEFAULT_SERVER_URL, url) for argument in arguments]
            return subprocess.check_output(["curl", "-fs", "--noproxy", "*", *arguments], text=True)
    assert program == "cat", command
    return Path(*arguments).read_text("utf-8")


def evaluate_console_block(example, run, judge):
    """Run each `$` command. Its output is compared if the block shows any."""
    for entry in re.split(r"^\$ ", example.parsed, flags=re.MULTILINE)[1:]:
        command, _, expected = entry.partition("\n")
        actual = run_console_command(command, run, judge)
        assert doctest.OutputChecker().check_output(
            elide_scores(expected) or "...", elide_scores(actual), doctest.ELLIPSIS
        ), f"$ {command}\n{actual}"


def evaluate_shell_block(example):
    """Check the commands and options, without running what needs a network, cluster or corpus."""
    for line in re.findall(r"\bxentail ([a-z].*)", example.parsed):
        command, arguments = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), arguments.pop(0))
        assert command, line
        # click caches the help option, so the context needs the root's names for it.
        context = click.Context(command, **main.context_settings)
        command.make_parser(context).parse_args(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page_examples_give_documented_output(page, run, judge, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("samples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    parsers = [
        PythonCodeBlockParser(doctest_optionflags=doctest.ELLIPSIS),
        CodeBlockParser("console", partial(evaluate_console_block, run=run, judge=judge)),
        CodeBlockParser("sh", evaluate_shell_block),
    ]
    examples = list(Sybil(parsers).parse(page).examples())
    assert examples
    for example in examples:
        example.evaluate()
