"""The display and export of results."""

import html
import json
import re
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect

from tests.fakes import FakeEngine, create_fake_judge
from tests.page_actions import (
    ANSWER,
    CHECK,
    DIFF,
    JUDGE,
    MARKUP,
    MODES,
    SOURCE,
    click_button,
    select_mode,
    submit_form,
)
from tests.server_runner import run_server
from xentail import Verdict
from xentail.documents import CheckResult
from xentail.server import app


def patch_result(monkeypatch, result_type, mutate):
    """Add fields that the fake engine cannot produce to the JSON of `result_type`."""
    to_dict = result_type.to_dict

    def to_patched_dict(result, **options):
        content = to_dict(result, **options)
        mutate(content)
        return content

    monkeypatch.setattr(result_type, "to_dict", to_patched_dict)


def test_page_shows_verdict_details(page, monkeypatch):
    translation = {"text": "A cat is asleep.", "translator": "apertium", "flags": []}
    patch_result(
        monkeypatch, Verdict, lambda verdict: verdict["translations"].update(text=translation)
    )
    submit_form(page, JUDGE, "The cat sleeps on the sofa.", "The cat sleeps.")
    expect(page.get_by_role("status")).to_have_text("Entailment")
    expect(page.locator(".scores b")).to_have_text(["96%", "3%", "1%"])
    expect(page.locator(".details")).to_contain_text(translation["text"])


@pytest.mark.parametrize("mode", MODES)
def test_page_and_html_download_escape_markup(page, mode, download_result):
    # The comparison shows the parsed text, which contains only escaped markup.
    markup = html.escape(MARKUP) if mode == DIFF else MARKUP
    submit_form(page, mode, f"The sign says {markup} in red.", f"The wall says {markup} in blue.")
    report_path = download_result("HTML")
    for title in "xentail", "xentail report":
        for side in 0, 1:
            expect(page.locator(".document").nth(side)).to_contain_text("<img src=x onerror")
        assert page.locator("main img, main script, .user-text b").count() == 0
        assert page.title() == title
        page.goto(report_path.as_uri())


def test_page_exports_whole_result(page, download_result):
    submit_form(page, CHECK, SOURCE + "\n\nThe hall has a window." * 60, ANSWER)
    result = json.loads(download_result("JSON").read_text())
    assert [claim["status"] for claim in result["claims"]] == ["supported", "contradicted"]
    click_button(page, "Copy")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.locator("#text-1").press("Control+V")
    expect(page.locator("#stale")).to_be_visible()
    clipboard_text = page.locator("#text-1").input_value()
    assert "[Supported]\nAnswer: The museum opened in 1998." in clipboard_text
    assert "[Contradicted]\nAnswer: It is open on Mondays." in clipboard_text
    # Firefox cannot emulate a media type, so the print rules are applied to the screen.
    page.evaluate(
        """() => {
            dispatchEvent(new Event("beforeprint"));
            for (const { media } of document.styleSheets[0].cssRules)
                if (media?.mediaText === "print") media.mediaText = "all";
        }"""
    )
    expect(page.locator(".details:visible")).to_have_count(2)
    source = page.locator(".document:visible").first
    assert source.evaluate("pane => pane.scrollHeight == pane.clientHeight")


def test_page_marks_result_stale_after_edit(page):
    submit_form(page, JUDGE, "The cat sleeps.", "A cat sleeps.")
    expect(page.get_by_role("status")).to_have_text("Entailment")
    page.locator("#text-1").fill("No cat sleeps.")
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#result")).to_have_css("filter", "grayscale(1)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_have_text("Contradiction")
    expect(page.locator("#stale")).to_be_hidden()


def test_page_steps_through_differences(page):
    a, b = (
        "\n\n".join(f"Shelf {index} holds {count + index} books." for index in range(30))
        for count in (100, 200)
    )
    submit_form(page, DIFF, a, b)
    expect(page.locator(".item-list li")).to_have_count(30)
    for button, number in ("Next", 2), ("Previous", 1), ("Previous", 30):
        page.get_by_role("button", name=button).dispatch_event("click")  # Does not scroll the page.
        expect(page.locator(".position")).to_have_text(f"{number} of 30")
    for side, count in enumerate(["129", "229"]):
        mark = page.locator(".document").nth(side).locator("[data-highlight] mark")
        expect(mark).to_have_text(count)
        expect(mark).to_be_in_viewport()


def test_page_shows_claim_annotations(page, monkeypatch):
    def annotate_claim(result):
        claim = result["claims"][0]
        start = claim["text"].index("1998")
        claim["spans"] = [{"start": start, "end": start + 4, "text": "1998", "score": 0.9}]
        claim["warnings"] = [{"kind": "wrong_citation", "message": "Source 2 does not say this."}]

    patch_result(monkeypatch, CheckResult, annotate_claim)
    monkeypatch.setattr(app, "check", Mock(wraps=app.check))
    judge = create_fake_judge(FakeEngine((0.6, 0.3, 0.1)), min_confidence=0.9)
    with run_server(judge) as client:
        page.goto(str(client.base_url))
        select_mode(page, CHECK)
        page.get_by_label("Question").fill("When did it open?")
        submit_form(page, CHECK, SOURCE, "The **museum** opened in 1998.")
        expect(page.get_by_role("status")).to_contain_text("1 unsure")
    assert app.check.call_args.kwargs["question"] == "When did it open?"
    expect(page.locator(".summary")).to_contain_text("Question: When did it open?")
    expect(page.locator("#result mark")).to_have_text(["1998"] * 3)
    expect(page.locator(".details")).to_contain_text("Source 2 does not say this.")
    expect(page.locator(".scores span")).to_have_text(["Supported", "Unsupported", "Contradicted"])
    expect(page.locator("#result")).not_to_contain_text(re.compile("entail|neutral", re.I))


def test_page_lists_untranslated_text(page):
    sentence = "Children must never use the kettle without an adult in the room."
    select_mode(page, DIFF)
    page.locator("#language-1").fill("Spanish")
    submit_form(page, DIFF, sentence, sentence)
    expect(page.locator(".item-list")).to_contain_text("Untranslated")
    expect(page.locator(".summary")).to_contain_text("0 In both")
