"""The site builds, and the reference pages cover what the code defines."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.golden.test_public_api import DOCUMENTED_NAMES
from xentail.cli import COMMANDS
from xentail.formats.columns import COLUMN_ALIASES

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", directory]
    subprocess.run(command, cwd=ROOT, check=True)
    return directory


def test_api_reference_has_documented_names(site):
    page = (site / "reference/api/index.html").read_text("utf-8")
    names = [
        f"{module}.{name}" for module, names in DOCUMENTED_NAMES.items() for name in names.split()
    ]
    assert [name for name in names if f'id="{name}"' not in page] == []


def test_cli_reference_has_every_command(site):
    page = (site / "reference/cli/index.html").read_text("utf-8")
    assert [name for name in COMMANDS if f"xentail {name} [OPTIONS]" not in page] == []


@pytest.mark.parametrize("page", ["README.md", "CONTRIBUTING.md"])
def test_links_resolve_outside_site(page):
    paths = re.findall(r"\]\((?!https?:)([^)#]+)", (ROOT / page).read_text("utf-8"))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_file_formats_page_lists_column_aliases():
    page = (ROOT / "docs/reference/file-formats.md").read_text("utf-8")
    for column in "text", "hypothesis", "label", "id":
        for name in COLUMN_ALIASES[column]:
            assert re.search(rf"`{name.removesuffix('s')}(s|\(s\))?`", page), name


def test_environment_page_lists_variables_in_source():
    page = (ROOT / "docs/reference/environment.md").read_text("utf-8")
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    assert {name for name in re.findall("XENTAIL_[A-Z_]+", source) if name not in page} == set()
