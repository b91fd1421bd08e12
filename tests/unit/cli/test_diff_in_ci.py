import json
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.fakes import ENTAILMENT, FakeEngine, create_fake_judge

PROJECT_DIRECTORY = Path(__file__).parents[3]
CATALOG = 'msgid ""\nmsgstr "Language: es\\n"\n\nmsgid "Hello %s"\nmsgstr "Hola"\n'


def run_git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """Commit a site whose French page `old.md` already has a stale link."""
    monkeypatch.chdir(tmp_path)
    judge = create_fake_judge(FakeEngine(ENTAILMENT))
    monkeypatch.setattr("xentail.cli.reports.create_judge", lambda config: judge)
    for language in "en", "es", "fr":
        (directory := Path("docs", language)).mkdir(parents=True)
        (directory / "index.md").write_text("[Python](/v2)\n")
        (directory / "old.md").write_text(f"[Linux](/v{1 if language == 'fr' else 2})\n")
    run_git("init")
    run_git("add", ".")
    run_git("commit", "-m", "Add the docs")


def test_workflow_example_annotates_only_changed_page(run):
    workflow = yaml.safe_load(
        (PROJECT_DIRECTORY / "examples/translations-workflow.yml").read_text()
    )
    command = workflow["jobs"]["diff"]["steps"][-1]["run"].replace("$GITHUB_BASE_REF", "main")
    arguments = shlex.split(command)[1:]
    run_git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert run(*arguments).exit_code == 0
    Path("docs/es/index.md").write_text("\n[Python](/v0)\n")
    run_git("commit", "-am", "Edit a page")
    result = run(*arguments)
    (annotation,) = result.stdout.splitlines()
    assert result.exit_code == 1 and annotation.startswith("::error file=docs/es/index.md,line=2,")


def test_pre_commit_hooks_fail_on_changed_files(run):
    hooks = yaml.safe_load((PROJECT_DIRECTORY / ".pre-commit-hooks.yaml").read_text())
    catalog_command, directory_command = (shlex.split(hook["entry"])[1:] for hook in hooks)
    for name in "a.po", "b.po":
        Path(name).write_text(CATALOG)
    result = run(*catalog_command, "a.po", "b.po")
    assert result.exit_code == 1 and result.stdout.count("lacks the placeholder %s") == 2
    assert run(*directory_command, "docs/en", "docs/fr").exit_code == 0
    Path("docs/fr/index.md").unlink()
    assert run(*directory_command, "docs/en", "docs/fr").exit_code == 1


def test_diff_reads_directory_of_catalogs(run):
    Path("docs/es/app.po").write_text(CATALOG)
    output = json.loads(run("diff", "docs", "--format", "json").stdout)
    (finding,) = output["findings"]
    assert (finding["a"]["line"], finding["counterpart"]["line"]) == (4, 5)
    assert {entry["reason"] for entry in output["skipped"]} == {"unsupported_format"}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("docs/en docs/es --since nowhere", "since 'nowhere'"),
        ("docs/en docs/es --since=--output=x", "cannot list the changes"),
        ("docs/en docs/es --since HEAD --accept --accepted a.json", "would drop"),
        ("docs/en docs/es --json --format junit", "conflicts with"),
        ("docs/en docs/es docs/fr --b-lang es", "single version"),
        ("docs/en docs/es --a-lang klingonese", "not a language code"),
        ("docs/en", "specify both versions"),
    ],
)
def test_diff_rejects_invalid_arguments(run, arguments, expected):
    result = run("diff", *arguments.split())
    assert result.exit_code == 2 and expected in result.stderr


def test_diff_since_compares_ignored_files(run):
    Path(".gitignore").write_text("site\n")
    Path("docs").copy("site")
    assert run("diff", "docs/en", "docs/fr", "--since", "HEAD").exit_code == 0
    assert run("diff", "site/en", "site/fr", "--since", "HEAD").exit_code == 1
