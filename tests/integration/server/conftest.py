import pytest

from tests.server_runner import run_server


@pytest.fixture(scope="session")
def client(judge):
    """A client of a server with the default engine and settings."""
    with run_server(judge) as client:
        yield client
