from contextlib import ExitStack

import pytest

from tests.fakes import create_fake_judge
from tests.server_runner import run_server


@pytest.fixture(scope="module")
def fake_judge():
    return create_fake_judge()


@pytest.fixture(scope="module")
def client(fake_judge):
    """A client of a server with the default settings."""
    with run_server(fake_judge) as client:
        yield client


@pytest.fixture
def start_server(fake_judge):
    """A function that starts a server with other settings or judge, and returns its client."""
    with ExitStack() as stack:
        yield lambda judge=fake_judge, **settings: stack.enter_context(
            run_server(judge, **settings)
        )
