"""A real server on loopback, in a thread of the test process."""

import threading
import time
from contextlib import contextmanager

import httpx

from xentail.server.lifecycle import Server
from xentail.server.settings import ServerSettings


@contextmanager
def run_server(judge, **settings):
    """Yield a client of a server with `judge` and the given `ServerSettings` fields."""
    server = Server(judge, ServerSettings(port=0, **settings))
    thread = threading.Thread(target=server.serve_until_stopped)
    thread.start()
    try:
        with httpx.Client(base_url=server.url, timeout=300, trust_env=False) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
