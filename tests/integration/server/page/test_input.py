"""Typed text, files, languages and the API key."""

import re

import pytest
from playwright.sync_api import expect

from tests.fakes import create_fake_judge
from tests.page_actions import (
    ANSWER,
    CHECK,
    DIFF,
    JUDGE,
    SOURCE,
    assert_accessible,
    click_button,
    open_file,
    select_mode,
    submit_form,
)
from tests.server_runner import run_server


@pytest.mark.parametrize(
    "answer",
    [
        "# Opening times\n\nThe museum opened in **1998**\n\nIt is open on Mondays",
        "<h1>Opening times</h1><p>The museum opened in 1998</p><p>It is open on Mondays</p>",
    ],
    ids=["markdown", "html"],
)
def test_page_parses_pasted_markup(page, answer):
    submit_form(page, CHECK, SOURCE, answer)
    expect(page.get_by_role("status")).to_have_text("1 of 2 sentences supported")
    expect(page.locator(".skipped-list li")).to_have_text("heading Answer, line 1Opening times")


def test_page_keeps_typed_text_in_tab_only(page, client):
    select_mode(page, CHECK)
    textarea = page.locator("#text-0")
    textarea.fill(SOURCE)
    page.reload()
    expect(textarea).to_have_value(SOURCE)
    page.get_by_role("link", name="HTTP API").click()
    page.wait_for_url("**/openapi.json")
    page.go_back()
    expect(textarea).to_have_value(SOURCE)
    click_button(page, "Spanish answer")
    click_button(page, "Arabic answer")
    page.reload()
    click_button(page, "Restore my text")
    expect(textarea).to_have_value(SOURCE)
    with page.context.new_page() as other_tab:
        other_tab.goto(str(client.base_url))
        select_mode(other_tab, CHECK)
        expect(other_tab.locator("#text-0")).to_have_value("")
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]


def test_page_keeps_request_and_file_across_modes(page):
    routes = []
    page.route("**/check", lambda route: routes.append(route))
    open_file(page, 0, "source.txt", SOURCE.encode())
    expect(page.locator(".file bdi").first).to_have_text("source.txt")
    page.locator("#text-1").fill(ANSWER)
    with page.expect_request("**/check"):
        page.keyboard.press("Control+Enter")
    submit_form(page, JUDGE, "The cat sleeps.", "A cat sleeps.")
    routes[0].continue_()
    for mode, status in (JUDGE, "Entailment"), (CHECK, "1 of 2"), (JUDGE, "Entailment"):
        select_mode(page, mode)
        expect(page.get_by_role("status")).to_contain_text(status)
    select_mode(page, CHECK)
    expect(page.locator(".file bdi").first).to_have_text("source.txt")


def test_page_accepts_language_names(page):
    expect(page.locator("datalist option[value=German]")).to_have_attribute("label", "Deutsch")
    page.locator("#language-0").fill("Deutschish")
    # Firefox's list of suggestions sometimes consumes the Tab key that would cause this event.
    page.locator("#language-0").dispatch_event("change")
    expect(page.get_by_role("alert")).to_contain_text("Choose one from the list")
    page.locator("#language-0").fill("Deutsch")
    page.locator("#language-1").fill("pt_BR")
    submit_form(page, JUDGE, "The cat sleeps.", "A cat sleeps.")
    for side, code in enumerate(["de", "pt"]):
        expect(page.locator(".document").nth(side)).to_have_attribute("lang", code)


def test_page_rejects_files_before_upload(page, tmp_path):
    alert = page.get_by_role("alert")
    open_file(page, 0, "scan.png", b"\x89PNG", "image/png")
    expect(alert).to_contain_text("scan.png is not a text document")
    (large_path := tmp_path / "large.txt").write_bytes(b"a" * 14_000_000)
    page.locator(".picker").first.set_input_files(large_path)
    expect(alert).to_have_text("large.txt is 14 MB. This server accepts files up to 12.5 MB.")
    expect(page.locator(".file:visible")).to_have_count(0)


def test_page_compares_dropped_files(page):
    files = {
        "<i>old.md": "# Lamp\n\nA full charge takes 3 hours.\n",
        "new.html": "<h1>Lamp</h1><p>A full charge takes 5 hours.<script>1</script>",
    }
    select_mode(page, DIFF)
    data_transfer = page.evaluate_handle(
        """files => {
            const transfer = new DataTransfer();
            for (const [name, text] of Object.entries(files))
                transfer.items.add(new File([text], name));
            return transfer;
        }""",
        files,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": data_transfer})
    expect(page.locator(".file bdi")).to_have_text(list(files))
    page.locator("#submit").click()
    expect(page.locator(".columns h3")).to_have_text(list(files))
    conflicts = [re.compile(f"Conflict: A full charge takes {count}") for count in (3, 5)]
    expect(page.locator(".sentence[data-highlight]")).to_have_text(conflicts)


def test_page_compares_bilingual_file(page, download_result):
    catalog = b'msgctxt "menu"\nmsgid "Open 3 files"\nmsgstr "Open 4 files"\n'
    open_file(page, 1, "app.po", catalog)
    titles = ["app.po (source)", "app.po (translation)"]
    expect(page.locator(".file bdi")).to_have_text(titles)
    click_button(page, "Compare")
    expect(page.locator(".columns h3")).to_have_text(titles)
    expect(page.locator(".item-list code")).to_contain_text("menu")
    expect(page.locator(".document mark")).to_contain_text(["3", "4"])
    assert_accessible(page)
    report = download_result("HTML").read_text()
    assert "app.po (translation), line 3" in report
    page.get_by_role("button", name="Remove").last.click()
    expect(page.locator("textarea:visible")).to_have_count(2)


def test_page_pairs_catalogs_by_key(page):
    select_mode(page, DIFF)
    open_file(page, 0, "app.json", b'{"open": "Open the file", "menu": {"quit": "Close it"}}')
    open_file(page, 1, "app.json", b'{"open": "Open the file"}')
    expect(page.locator(".file:visible")).to_have_count(2)
    click_button(page, "Compare")
    expect(page.locator(".columns h3")).to_have_text(["app.json (A)", "app.json (B)"])
    expect(page.locator(".item-list code")).to_have_text("menu.quit")


def test_page_names_unreadable_file(page):
    open_file(page, 0, "report.docx", b"no zip", "application/zip")
    expect(page.locator(".file bdi").first).to_have_text("report.docx")
    page.locator("#submit").click()
    expect(page.get_by_role("alert")).to_contain_text("Answer is empty")
    page.locator("#text-1").fill(ANSWER)
    page.locator("#submit").click()
    expect(page.get_by_role("alert")).to_contain_text("report.docx")


def test_page_prompts_for_api_key(page):
    with run_server(create_fake_judge(), api_key="sesame") as client:
        page.goto(str(client.base_url))
        submit_form(page, JUDGE, "The cat sleeps.", "A cat sleeps.")
        expect(page.get_by_role("alert")).to_contain_text("needs an API key")
        page.get_by_label("API key").fill("ключ")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("That API key is wrong.")
        page.get_by_label("API key").clear()
        page.keyboard.type("sesame\n")
        expect(page.get_by_role("status")).to_have_text("Entailment")
        assert "sesame" not in page.evaluate("JSON.stringify(sessionStorage)")
