from contextlib import ExitStack

import pytest

from tests.loopback import run_mock_server
from tests.unit.translation.mock_services import API_KEY, MOCK_SERVICES
from xentail.translation import cache
from xentail.translation.backends import remote


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    """Point XENTAIL_HOME at a directory that does not exist yet."""
    monkeypatch.setenv("XENTAIL_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def start_service(monkeypatch, tmp_path):
    """Return a function that starts a mock service and sets its environment variables."""
    monkeypatch.setattr(remote, "INITIAL_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(cache, "get_cache_directory", lambda: tmp_path)
    monkeypatch.setenv("XENTAIL_MICROSOFT_REGION", "West Europe")
    monkeypatch.setenv("XENTAIL_CHAT_MODEL", "small")
    with ExitStack() as stack:

        def start_mock(name):
            service = MOCK_SERVICES[name]()
            monkeypatch.setenv(
                f"XENTAIL_{name.upper()}_URL", stack.enter_context(run_mock_server(service))
            )
            monkeypatch.setenv(f"XENTAIL_{name.upper()}_KEY", f"{API_KEY}\n")
            return service

        yield start_mock
