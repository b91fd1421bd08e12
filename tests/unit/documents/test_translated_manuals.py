"""Conventions of translated manuals that are no difference, and similar edits that are one."""

import pytest

from tests.fakes import CONTRADICTION, ENTAILMENT, FakeEngine, create_fake_judge
from xentail import diff
from xentail.documents import Document
from xentail.documents.comparison.example_names import is_renamed_example
from xentail.documents.comparison.untranslated import detect_wrong_language


def diff_html(a, b, engine=None, **options):
    a, b = Document.from_text(a, "one.html", "html"), Document.from_text(b, "two.html", "html")
    return diff(a, b, judge=create_fake_judge(engine or FakeEngine(ENTAILMENT)), **options)


def format_table(*rows):
    header, *body = rows
    lines = ["".join(f"<th>{cell}</th>" for cell in header)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in body]
    return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"


@pytest.mark.parametrize(
    ("english", "translation", "expected"),
    [
        ("libfoo2.so", "libtruc2.so", True),
        ("cp foo bar", "cp pippo paperino", True),
        ("cd my_project", "cd mein_projekt", True),
        ("sort -u file", "sort -u datei", True),
        ("$ git switch branch_name", "$ git switch nome_ramo", True),
        ("unzip filename", "unzip 文件名", True),
        ("libfoo2.so", "libtruc3.so", False),
        ("foo", "baz", False),
        ("foo", "install", False),
        ("cp -r foo", "cp -f truc", False),
        ("cp foo", "cp truc dir", False),
        ("footer", "fusszeile", False),
        ('kind="bar"', 'kind="balken"', False),
        ("mysql", "meinsql", False),
        ("file", "datei", False),
        ("sort --file x", "sort --datei x", False),
        ("total = user_name", "total = nome_utente", False),
        ("git commit", "git confirmar", False),
    ],
)
def test_is_renamed_example_accepts_only_translated_example_names(english, translation, expected):
    assert is_renamed_example(english, translation) == expected
    assert is_renamed_example(translation, english) == expected


@pytest.mark.parametrize("template", ["Run <code>{}</code> now.", "<p>Run it.</p><pre>{}</pre>"])
def test_diff_ignores_renamed_example_but_not_changed_option(template):
    original = template.format("sort -u file")
    assert not diff_html(original, template.format("sort -u datei")).findings
    assert diff_html(original, template.format("sort -r datei")).findings


def test_diff_reports_changed_line_after_renamed_example():
    result = diff_html(
        *(f"<p>Run it.</p><pre>{code}</pre>" for code in ("cd foo\nls", "cd truc\nrm"))
    )
    assert [item.reason for item in result.findings] == ["The code block differs: ls against rm."]


def test_diff_treats_emphasis_in_inline_code_as_metavariable():
    template = "Run <code>{} <em>{}</em></code> now."
    original = template.format("ping", "server")
    assert not diff_html(original, template.format("ping", "Rechner")).findings
    assert diff_html(original, template.format("dig", "server")).findings


@pytest.mark.parametrize(
    ("link", "is_same"),
    [
        ('<a href="#fares">“Ferry fares”</a>', True),
        ('<a href="#fares">Section 4.3, “Ferry fares”</a>', False),
        ('<a href="#routes">“Ferry fares”</a>', False),
    ],
)
def test_diff_ignores_section_number_when_same_link_has_none(link, is_same):
    template = "The prices for children and residents are listed in {} below."
    original = template.format('<a href="#fares">Section 4.2, “Ferry fares”</a>')
    result = diff_html(original, template.format(link), FakeEngine(), a_lang="en", b_lang="en")
    assert (not result.findings) == is_same


def test_diff_reports_column_header_once():
    rows = [("Oak", "12"), ("Elm", "30")]
    tables = format_table(("Tree", "Height"), *rows), format_table(("Tree", "Width"), *rows)
    findings = diff_html(*tables, FakeEngine(CONTRADICTION)).findings
    texts = {sentence.text for finding in findings for sentence in finding.sides.values()}
    assert texts == {"Tree | Height", "Tree | Width"}


def test_diff_reports_values_swapped_between_columns():
    header = "Tree", "Bark", "Leaf"
    a, b = (format_table(header, ("Oak", *row)) for row in (("grey", "green"), ("green", "grey")))
    assert diff_html(a, b, FakeEngine(CONTRADICTION)).findings


@pytest.mark.parametrize(
    ("a_row", "b_row", "expected"),
    [
        (("", "yes"), ("yes", ""), [("only_in_b", "yes"), ("only_in_a", "yes")]),
        (("", "yes"), ("", "yes"), []),
        (("", "yes"), ("-", "yes"), []),
        (("(empty)", "yes"), ("(leer)", "yes"), []),
    ],
)
def test_diff_reports_value_whose_counterpart_is_empty_cell(a_row, b_row, expected):
    a, b = (format_table(("Tree", "Fruit", "Cones"), ("Oak", *row)) for row in (a_row, b_row))
    findings = diff_html(a, b, FakeEngine(ENTAILMENT)).findings
    assert [(item.kind, (item.a_spans or item.b_spans)[0].text) for item in findings] == expected


def test_diff_reports_code_of_row_header_once():
    header = "Command", "Purpose", "Speed"
    a, b = (
        format_table(header, (f"<code>sort {option}</code>", "orders lines", "very fast"))
        for option in ("-u", "-r")
    )
    (finding,) = diff_html(a, b).findings
    assert finding.reason == "The code differs: sort -u against sort -r."


def test_diff_keeps_caption_label_with_title():
    html = "<p>Table 3.1. Ferry fares</p><p>Press 1. The gate opens.</p>"
    sentences, _ = diff_html(html, html).files[0].sentences
    expected = ["Table 3.1. Ferry fares", "Press 1.", "The gate opens."]
    assert [sentence.text for sentence in sentences] == expected


def test_html_reader_reads_admonition_table_as_paragraphs():
    html = (
        '<div class="tip"><table summary="Tip"><tr><td rowspan="2"><img alt="[Tip]"></td>'
        "<th>Tip</th></tr><tr><td><p>Book early</p><p>Bring coins.</p></td></tr></table></div>"
    )
    assert Document.from_text(html, "a.html", "html").text == "Tip\n\nBook early\n\nBring coins."


def list_untranslated(a, b, language):
    findings = diff_html(a, b, a_lang="en", b_lang=language).findings
    return [finding.b.text for finding in findings if finding.kind == "untranslated"]


@pytest.mark.parametrize(
    ("template", "is_reported"),
    [('请选择 "{}"。', False), ('Select "{}".', True), ('"{}"', True)],
)
def test_diff_allows_source_quotation_only_in_translated_sentence(template, is_reported):
    label = "Keep the old files when the disk is almost full"
    original = f'Select "{label}".'
    assert bool(list_untranslated(original, template.format(label), "zh")) == is_reported


@pytest.mark.parametrize(
    ("mention", "is_reported"),
    [("{}", False), ('<a href="#club">{}</a>', True), ("diesem Verein", True)],
)
def test_diff_allows_heading_that_translated_sentence_uses_as_name(mention, is_reported):
    name = "Friends of the Northern Lighthouse"
    original = f"<h2>2. {name}</h2><p>The money comes from {name}.</p>"
    translation = (
        f"<h2>2. {name}</h2><p>Das Geld für die Pflege des Turms und für die neuen Wege kommt "
        f"schon seit vielen Jahren von {mention.format(name)}.</p>"
    )
    assert bool(list_untranslated(original, translation, "de")) == is_reported


def test_detect_wrong_language_ignores_equation():
    text = "release = testing + freeze"
    assert detect_wrong_language(text, "en", "zh", is_copy=True) is None
