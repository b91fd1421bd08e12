import json
from pathlib import Path

import pytest

from tests.fakes import CONTRADICTION, ENTAILMENT, NEUTRAL, FakeEngine, create_fake_judge
from xentail import InputError, diff
from xentail.documents import Document, html_report


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def diff_markdown(a, b, judge=None, **options):
    a, b = Document.from_text(a, "one.md", "markdown"), Document.from_text(b, "two.md", "markdown")
    return diff(a, b, judge=judge or create_fake_judge(), **options)


def diff_catalogs(source, target, scores=ENTAILMENT, **options):
    for name, messages in ("en.json", source), ("es.json", target):
        Path(name).write_text(json.dumps(messages, indent=0))
    judge = create_fake_judge(FakeEngine(scores))
    return diff(Path("en.json"), Path("es.json"), judge=judge, **options)


def list_reasons(result):
    return [(finding.kind, finding.reason) for finding in result.findings]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("[it](/v2)", "[it](/v1)", [("conflict", "The link differs: /v2 against /v1.")]),
        ("[it](/v2)", "it", [("only_in_a", "two.md lacks the link /v2.")]),
        ("it", "[it](/v2)", [("only_in_b", "one.md lacks the link /v2.")]),
        ("[it](/en/v2#top)", "[it](/v2#start)", []),
        ("{who}", "{whom}", [("conflict", "The placeholder differs: {who} against {whom}.")]),
        ("it `-f`", "it", [("only_in_a", "two.md lacks the code -f.")]),
        ("it\n\n```\nls # a\n```", "it\n\n```\nls # b\n```", []),
        ("it\n\n```\nls\n```", "it", [("only_in_a", "two.md lacks this code block.")]),
        (
            "it\n\n```\ncd\nls -a\n```",
            "it\n\n```\ncd\nls -l\n```",
            [("conflict", "The code block differs: ls -a against ls -l.")],
        ),
    ],
)
def test_diff_compares_literals_of_documents(a, b, expected):
    texts = [f"Before the crew starts the engine, fetch {text}" for text in (a, b)]
    result = diff_markdown(*texts, create_fake_judge(FakeEngine(ENTAILMENT)))
    assert (list_reasons(result), result.passed) == (expected, not expected)
    assert all(reason in html_report(result) for _, reason in expected)


def test_diff_reopens_accepted_link_when_target_changes():
    (finding,) = diff_markdown("Get [it](/a).", "Get [it](/b).").findings
    assert diff_markdown("Get [it](/a).", "Get [it](/b).", accepted=[finding.id])
    assert not diff_markdown("Get [it](/a).", "Get [it](/c).", accepted=[finding.id])


def test_diff_reports_missing_section_once():
    shared = "# Ferry\n\nOur ferry leaves from the north pier.\n\n"
    section = (
        "## Pet rules\n\nDogs stay outside.\n\n```\nwoof\n```\n\n### Cats\n\nBaskets suit them.\n\n"
    )
    end = "## Food\n\nThe cafe serves soup."
    result = diff_markdown(shared + section + end, shared + end)
    (finding,) = result.findings
    assert (finding.a.text, result.shared) == ("Pet rules", 8 / 12)
    assert finding.reason == "two.md lacks this section of 4 sentences."
    sentence_ids = [part.id for part in finding.parts]
    assert diff_markdown(shared + section + end, shared + end, accepted=sentence_ids)
    assert not diff_markdown(shared + section + end, shared + end, accepted=sentence_ids[1:])


@pytest.mark.parametrize(("joined_scores", "is_same"), [(ENTAILMENT, True), (CONTRADICTION, False)])
def test_diff_judges_split_sentence_as_whole(joined_scores, is_same):
    a = "Our ferry leaves the north pier and dogs must stay outside on deck."
    b = "Our ferry leaves the north pier. Dogs must stay outside on deck."
    engine = FakeEngine(lambda *pair: joined_scores if {*pair} == {a, b} else CONTRADICTION)
    assert diff_markdown(a, b, create_fake_judge(engine)).passed == is_same


def test_diff_quotes_counterpart_and_marks_omitted_quantity():
    result = diff_markdown("The big tank holds 40 liters of water.", "The big tank holds water.")
    (finding,) = result.to_dict()["findings"]
    assert finding["counterpart"]["text"] == "The big tank holds water." and "b" not in finding
    (span,) = finding["a"]["spans"]
    assert finding["a"]["text"][span["start"] : span["end"]] == span["text"]
    assert span["text"].startswith("40") and f"<mark>{span['text']}</mark>" in html_report(result)


def test_diff_reports_copy_in_locale_directory_as_untranslated():
    for name in "en", "es", "new":
        Path(name).mkdir()
        Path(name, "a.md").write_text("# Python\n\nWipe the lens with a dry cloth before each use.")
    result = diff(Path("en"), Path("es"), judge=create_fake_judge())
    assert list_reasons(result) == [("untranslated", "This is in English, not in Spanish.")]
    assert (result.findings[0].b.line, result.direction) == (3, "no_entailment")
    assert diff(Path("en"), Path("new"), judge=create_fake_judge())


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("OK", "OK", None),
        ("Save your changes", "Save your changes", "This is in English, not in Spanish."),
        ("Move to %s", "Mover a", "es.json lacks the placeholder %s."),
        ("%s of %s", "%2$s de %1$s", None),
        ("<b>Stop</b>", "Alto", "es.json lacks the markup <b>, </b>."),
        ("Run `make`", "Ejecute `hacer`", "The code differs: make against hacer."),
        ("[Help](/a)", "[Ayuda](/b)", "The link differs: /a against /b."),
        ("Stop", " ", "es.json is empty here."),
        ("Stop", None, "es.json lacks this entry."),
        (4, 9, "The value differs: 4 against 9."),
        (True, True, None),
        ("{n, plural, other {# cats}}", "{n, plural, one {Un gato} other {# gatos}}", None),
        (
            "{n, plural, other {# cats}}",
            "{k, plural, other {# gatos}}",
            "The placeholder differs: {n} against {k}.",
        ),
    ],
)
def test_diff_checks_catalog_entry(source, target, expected):
    result = diff_catalogs({"x": "OK", "y": source}, {"x": "OK", "y": target})
    findings = [(finding.key, finding.reason) for finding in result.findings]
    assert (findings, result.passed) == ([("y", expected)] if expected else [], not expected)


@pytest.mark.parametrize(
    ("forward", "backward", "kind"),
    [
        (NEUTRAL, NEUTRAL, "conflict"),
        (ENTAILMENT, NEUTRAL, "only_in_a"),
        (NEUTRAL, ENTAILMENT, "only_in_b"),
    ],
)
def test_diff_derives_kind_of_entry_from_both_directions(forward, backward, kind):
    scores = {("the red door", "the door red"): forward, ("the door red", "the red door"): backward}
    result = diff_catalogs({"k": "the red door"}, {"k": "the door red"}, scores, b_lang="en")
    assert [finding.kind for finding in result.findings] == [kind]


def test_diff_orders_worst_finding_first():
    catalogs = {"a": "Open it now", "b": "Hi %s"}, {"a": "Ciérralo ya", "b": "Hola"}
    for worst_first, expected in (False, ["a", "b"]), (True, ["b", "a"]):
        result = diff_catalogs(*catalogs, CONTRADICTION, worst_first=worst_first)
        assert [finding.key for finding in result.findings] == expected


def test_diff_pairs_lines_when_aligned():
    a, b = "The door is open.\nThe door is not open.", "The door is not open.\nThe door is open."
    assert diff(a, b, judge=create_fake_judge())
    findings = diff(a, b, judge=create_fake_judge(), aligned=True).findings
    assert [(item.kind, item.a.line, item.b.line) for item in findings] == [
        ("conflict", 1, 1),
        ("conflict", 2, 2),
    ]


def test_diff_skips_configuration_next_to_pages():
    for directory in Path("old"), Path("new"):
        directory.mkdir()
        (directory / "site.yml").write_text(f"theme: {directory}")
    assert diff(Path("old"), Path("new"), judge=create_fake_judge()).findings[0].key == "theme"
    for directory in Path("old"), Path("new"):
        (directory / "a.md").write_text("It rains.")
    result = diff(Path("old"), Path("new"), judge=create_fake_judge())
    assert result.passed and [span.reason for span in result.skipped] == ["data_file"] * 2


def test_diff_rejects_single_document():
    with pytest.raises(InputError, match="specify both versions"):
        diff("It rains.", judge=create_fake_judge())


def test_diff_encodes_source_once_for_several_targets():
    judge = create_fake_judge()
    result = diff("The door is red.", ["The door is not red.", "A door is red."], judge=judge)
    assert [len(item.findings) for item in result.files] == [1, 0]
    assert judge.verifier.indexer.encoder.encoded_texts.count("The door is red.") == 1


def test_result_cache_scores_only_changed_sentences_and_stores_no_text():
    a = "The secret door is red.\n\nOur tank holds 40 liters.\n\nDogs stay outside."
    b = "The secret door is not red.\n\nOur tank holds 45 liters.\n\nDogs do stay outside."
    expected = diff_markdown(a, b, cache_directory="cache").to_dict()
    assert expected == diff_markdown(a, b).to_dict()
    judge = create_fake_judge()
    assert diff_markdown(a, b, judge, cache_directory="cache").to_dict() == expected
    assert not judge.engine.batches and not judge.verifier.indexer.encoder.encoded_texts
    diff_markdown(a, b.replace("do stay", "never stay"), judge, cache_directory="cache")
    assert len(judge.engine.scored_pairs) == 2
    assert all("Dogs" in premise for premise, _ in judge.engine.scored_pairs)
    stored_bytes = b"".join(path.read_bytes() for path in Path("cache").iterdir())
    assert not any(word in stored_bytes for word in (b"secret", b"liters", b"Dogs"))


def test_result_cache_is_not_used_for_other_signature():
    diff_markdown("It is red.", "It is not red.", cache_directory="cache")
    judge = create_fake_judge(FakeEngine(ENTAILMENT, translation="none"), labels=2)
    assert diff_markdown("It is red.", "It is not red.", judge, cache_directory="cache")


def diff_html(a, b, **options):
    a, b = Document.from_text(a, "one.html", "html"), Document.from_text(b, "two.html", "html")
    return diff(a, b, judge=create_fake_judge(FakeEngine(ENTAILMENT)), **options)


@pytest.mark.parametrize(
    "template",
    [
        "Read <code>{}/<var>{}</var>.log</code> now.",
        'Read <code>{}/<em class="replaceable"><code>{}</code></em>.log</code> now.',
        "<p>Read it now.</p><pre>cat {}_<var>{}</var></pre>",
    ],
)
def test_diff_ignores_declared_metavariables(template):
    original = template.format("logs", "name")
    assert diff_html(original, template.format("logs", "nombre"))
    assert not diff_html(original, template.format("data", "name"))


@pytest.mark.parametrize(
    ("html", "is_reported"),
    [
        ('<a href="https://example.org/">How to clean your lenses at home</a>', False),
        ('<a href="lenses.html">How to clean your lenses at home</a>', True),
        ("<ul><li>always</li></ul>", False),
        ("<h2>2.1 always</h2>", False),
        ("<h2>Requirements</h2>", True),
    ],
)
def test_diff_allows_titles_and_keywords_in_source_language(html, is_reported):
    assert bool(diff_html(html, html, a_lang="en", b_lang="es").findings) == is_reported


def test_diff_keeps_chapter_label_with_title():
    html = "<h1>Chapter 4. Ferry routes</h1><p>Pier 4. Boats wait there.</p>"
    sentences, _ = diff_html(html, html).files[0].sentences
    assert sentences[0].text == "Chapter 4. Ferry routes"


def test_diff_compares_month_names_without_models():
    result = diff_catalogs({"a": "May", "b": "June"}, {"a": "mayo", "b": "julio"}, CONTRADICTION)
    assert [(item.key, item.reason) for item in result.findings] == [
        ("b", "They name different things.")
    ]


def diff_po(name, content):
    Path(name).write_text(content)
    return diff(Path(name), judge=create_fake_judge(FakeEngine(ENTAILMENT)))


def test_diff_allows_empty_entries_only_in_catalog_of_source_language():
    content = 'msgid "Wipe the lens with a dry cloth."\nmsgstr ""\n'
    assert diff_po("en.po", content) and not diff_po("de.po", content)


def test_diff_reports_missing_plural_form_and_skips_credits():
    result = diff_po(
        "cs.po",
        'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\\n"\n\n'
        'msgid "%d oak"\nmsgid_plural "%d oaks"\nmsgstr[0] "%d dub"\nmsgstr[1] "%d duby"\n\n'
        'msgid "translator-credits"\nmsgstr "Tým překladu, 2020"\n',
    )
    assert [(item.key, item.reason) for item in result.findings] == [
        ("msgstr[2]", "The translation is empty here.")
    ]


def test_diff_assumes_english_source_in_small_catalog():
    (finding,) = diff_po("ru.po", 'msgid "Korean"\nmsgstr "Korean"\n').findings
    assert finding.reason == "This is in English, not in Russian."


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ({"n_one": "a day ago", "n_other": "ok"}, {"n_one": "hace {n} día", "n_other": "ok"}),
        (
            {"n": "{n, plural, one {a day ago} other {ok}}"},
            {"n": "{n, plural, one {hace # día} other {ok}}"},
        ),
    ],
)
def test_diff_scores_count_as_number_when_other_version_spells_it_out(source, target):
    def score_pair(*texts):
        return ENTAILMENT if set(texts) == {"a day ago", "hace 1 día"} else CONTRADICTION

    assert not diff_catalogs(source, target, score_pair).findings
