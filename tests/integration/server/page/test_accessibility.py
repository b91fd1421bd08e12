"""Keyboard use, narrow viewports, text direction and automated accessibility checks."""

import pytest
from playwright.sync_api import expect

from tests.page_actions import (
    ANSWER,
    ARABIC,
    CHECK,
    DIFF,
    JUDGE,
    MODES,
    NARROW_VIEWPORT,
    SOURCE,
    assert_accessible,
    select_mode,
    submit_form,
)


def test_page_is_navigable_by_keyboard(page):
    for key in "Tab", "ArrowRight", "Tab", "Tab", "Tab":
        page.keyboard.press(key)
    page.keyboard.insert_text(SOURCE)
    for key in "Tab", "Tab", "Tab":
        page.keyboard.press(key)
    page.keyboard.insert_text(ANSWER)
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("1 of 2 sentences supported")
    for _ in range(page.locator("#examples button:visible, .toolbar button").count() + 2):
        page.keyboard.press("Tab")
    focused, source = page.locator(":focus"), page.locator(".document").first

    def get_highlighted_text():
        return "".join(source.locator("[data-highlight]").all_text_contents())

    expect(focused).to_have_text("✓Supported: The museum opened in 1998.")
    assert "The museum opened in 1998." in get_highlighted_text()
    page.keyboard.press("ArrowDown")
    expect(focused).to_have_text("✕Contradicted: It is open on Mondays.")
    assert get_highlighted_text().endswith("It is not open on Mondays.")


def test_page_shows_messages_in_narrow_viewport(page):
    page.set_viewport_size(NARROW_VIEWPORT)
    select_mode(page, CHECK)
    page.locator("#submit").click()
    expect(page.get_by_role("alert")).to_contain_text("Source is empty")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    with page.expect_request("**/check"):
        routes = []
        page.route("**/check", lambda route: routes.append(route))
        submit_form(page, CHECK, SOURCE, ANSWER)
    expect(page.get_by_text("Checking…")).to_be_in_viewport(ratio=1)
    routes[0].abort()
    expect(page.get_by_text("The server cannot be reached.")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("mode", MODES)
def test_page_sets_direction_from_language(page, mode):
    submit_form(page, mode, "The city has a new library.", ARABIC)
    for element in page.locator(".document").last, page.locator("#text-1"):
        expect(element).to_have_attribute("lang", "ar")
        expect(element).to_have_css("direction", "rtl")
    expect(page.locator(".document").first).to_have_css("direction", "ltr")


def test_page_sets_direction_per_paragraph(page):
    submit_form(page, CHECK, SOURCE, f"It is open on Mondays.\n\n{ARABIC}")
    expect(page.locator(".sentence").first).to_have_css("direction", "ltr")
    expect(page.locator(".sentence").last).to_have_css("direction", "rtl")


def test_page_examples_fit_narrow_viewport(page):
    page.set_viewport_size({"width": 320, "height": 640})
    for mode in MODES:
        select_mode(page, mode)
        for example in page.locator("#examples button:visible").all():
            example.click()
            expect(page.locator("#stop")).to_be_hidden()
            expect(page.locator("#result:not(.stale) .summary")).to_be_visible()
            assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize(
    ("mode", "color_scheme"), [(JUDGE, "light"), (CHECK, "dark"), (DIFF, "light")]
)
def test_page_has_no_accessibility_violations(page, mode, color_scheme):
    page.evaluate("scheme => document.documentElement.style.colorScheme = scheme", color_scheme)
    answer = f"# Facts\n\n{ANSWER.replace('1998', '1999')} The cafe sells fish."
    submit_form(page, mode, SOURCE, answer)
    expect(page.locator(".details")).to_be_visible()
    assert_accessible(page)
