"""Sample texts and browser actions for the tests of the web page."""

from axe_playwright_python.sync_playwright import Axe

JUDGE, CHECK, DIFF = MODES = "Judge a pair", "Check an answer", "Compare versions"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> & <b>bold</b>'
SOURCE = "🙂 Welcome, visitor. The museum opened in 1998. It is not open on Mondays."
ANSWER = "The museum opened in 1998. It is open on Mondays."
ARABIC = "Google افتتحت مكتبة جديدة في المدينة في العام الماضي."
NARROW_VIEWPORT = {"width": 390, "height": 600}


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def select_mode(page, mode):
    page.get_by_text(mode, exact=True).click()


def submit_form(page, mode, first_text, second_text):
    select_mode(page, mode)
    page.locator("#text-0").fill(first_text)
    page.locator("#text-1").fill(second_text)
    page.keyboard.press("Control+Enter")


def open_file(page, side, name, content, media_type="text/plain"):
    file = {"name": name, "mimeType": media_type, "buffer": content}
    page.locator(".picker").nth(side).set_input_files(file)


def assert_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
