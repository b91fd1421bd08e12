"""The web page in Chromium and Firefox, against a server with the fake engine."""

import re

import pytest
from playwright.sync_api import expect

from tests.fakes import create_fake_judge
from tests.page_actions import click_button
from tests.server_runner import run_server, wait_until

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def client():
    with run_server(create_fake_judge()) as client:
        yield client


@pytest.fixture(scope="module")
def tab(browser):
    """One tab for all tests, as Firefox starts a process for each."""
    return browser.new_context().new_page()


@pytest.fixture
def page(tab, client):
    tab.bring_to_front()  # An inactive Firefox window gets no focus or change events.
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(str(client.base_url.join("page/icon.svg")))
    tab.evaluate("sessionStorage.clear()")
    errors, urls = [], []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda log: re.search("Security.Policy", log.text) and errors.append(log.text),
        "request": lambda request: urls.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.goto(str(client.base_url))
    yield tab
    tab.unroute_all()
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not errors
    assert all(url.startswith(("http://127.0.0.1:", "file:", "data:")) for url in urls)


@pytest.fixture
def download_result(page, download_directory, tmp_path):
    """A function that downloads the result. Firefox's download events do not reach Playwright."""

    def download_file(file_format):
        click_button(page, f"Download {file_format}")
        wait_until(list_complete_files, timeout=15)
        (path,) = list_complete_files()
        return path.move(tmp_path / f"result.{file_format.lower()}")

    def list_complete_files():
        paths = download_directory.iterdir()
        return [
            path
            for path in paths
            if path.suffix not in (".part", ".crdownload") and path.stat().st_size
        ]

    return download_file
