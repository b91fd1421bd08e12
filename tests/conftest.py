from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import xentail
from xentail.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).with_name("integration")):
            item.add_marker(pytest.mark.integration)


@pytest.fixture(scope="session")
def judge():
    return xentail.Judge(cache=False)


@pytest.fixture(scope="session")
def direct_judge():
    return xentail.Judge("direct")


@pytest.fixture(scope="session")
def run():
    """Return a function that runs the command in this process."""

    def run_command(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run_command
