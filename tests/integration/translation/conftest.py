import pytest

from tests.loopback import MockResponse, run_mock_server
from tests.unit.translation.conftest import cache_directory as cache_directory
from tests.unit.translation.conftest import start_service as start_service


@pytest.fixture(autouse=True)
def mirror(monkeypatch):
    """Mock the OPUS-MT server, so that no test reaches it. Yield a dict of responses by path."""
    responses = {}
    with run_mock_server(lambda request: responses.get(request.path, MockResponse(404))) as url:
        monkeypatch.setenv("XENTAIL_OPUS_URL", url)
        yield responses
