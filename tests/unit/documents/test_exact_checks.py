import pytest

from xentail.documents.comparison.cldr_names import compare_cldr_names
from xentail.documents.comparison.code_blocks import normalize_code
from xentail.documents.comparison.inline_code import find_unmatched_backtick_code
from xentail.documents.comparison.links import extract_link_targets, normalize_link_target
from xentail.documents.comparison.locales import infer_path_languages
from xentail.documents.comparison.placeholders import (
    expand_icu_messages,
    find_unmatched_tags,
    is_date_format,
    mask_markup,
    remove_accelerators,
)
from xentail.documents.comparison.untranslated import detect_wrong_language
from xentail.text.placeholders import find_unmatched_placeholders


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Hello, %(user)s", "Hola, %(usuario)s", (["%(user)s"], ["%(usuario)s"])),
        ("Move to: %s", "Mover a:", (["%s"], [])),
        ("%s has %d", "%d de %s", (["%s", "%d"], ["%d", "%s"])),
        ("%s has %d", "%2$d de %1$s", ([], [])),
        ("{} of {}", "{1} の {0}", ([], [])),
        ("{{ name }} and %{count}", "{{name}} y {count}", (["%{count}"], ["{count}"])),
        ("100% sure, 5%% off", "100%ig sicher, 5 %% Rabatt", ([], [])),
        ("Item %(n)s", "항목 1%(n)s", ([], [])),
        ("Copy %1 to %2", "Nach %L2 kopieren", (["%1"], [])),
        ("Save 5% now", "Şimdi %5 kazanın", ([], [])),
        ("Hi $USER$, $t(menu.ok)", "Hola $USUARIO$, $t(menu.ok)", (["$USER$"], ["$USUARIO$"])),
        ("%<total>d for {first-name}", "Para ti", (["%<total>d", "{first-name}"], [])),
        ("See https://example.org/a%20dog", "Ver la página", ([], [])),
    ],
)
def test_find_unmatched_placeholders_compares_arguments(source, target, expected):
    assert find_unmatched_placeholders(source, target) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ('<a title="Help">Help</a>', '<a title="Ayuda">Ayuda</a>', ([], [])),
        ("<b>Stop</b>", "<b>Alto<b>", (["</b>"], ["<b>"])),
        ("One<br/>two", "Uno<br>dos", ([], [])),
        ("cat <file>", "cat <archivo>", ([], [])),
    ],
)
def test_find_unmatched_tags_compares_names(source, target, expected):
    assert find_unmatched_tags(source, target) == expected


def test_mask_markup_keeps_only_prose():
    text = "<b>&Save</b> %1$s as [{name}](/x) &amp; wait %.2f%%"
    assert mask_markup(text) == "Save X as {name} & wait X%"


def test_expand_icu_messages_renders_each_target_selector():
    source = "{n, plural, one {A cat} other {# cats}} here"
    target = "{n, plural, few {# koty} other {# kotów}} tu"
    assert expand_icu_messages(source, target) == {
        "few": ("{n} cats here", "{n} koty tu"),
        "other": ("{n} cats here", "{n} kotów tu"),
    }
    with pytest.raises(ValueError, match="other"):
        expand_icu_messages(source, "{n, plural, otro {# gatos}}")


@pytest.mark.parametrize(
    ("a", "b", "is_equal"),
    [
        ("https://example.org/en-US/docs/", "https://example.org/es/docs", True),
        ("https://www.example.org/docs?hl=en", "https://es.example.org/docs?hl=es", True),
        ("guide.md#setup", "../guide.es.md#instalación", True),
        ("https://en.wikipedia.org/wiki/Dog", "https://es.wikipedia.org/wiki/Perro", True),
        ("https://example.org/ ", "https://example.org/", True),
        ("https://example.org/v3/get", "https://example.org/v1/get", False),
        ("https://example.org/os/", "https://example.org/io/", False),
        ("https://example.org/?page=1", "https://example.org/?page=2", False),
    ],
)
def test_normalize_link_target_ignores_only_locale(a, b, is_equal):
    targets = {normalize_link_target(target, ("en", "es")) for target in (a, b)}
    assert (len(targets) == 1) == is_equal


def test_extract_link_targets_reads_markup_and_bare_urls():
    text = 'See [it](/a), <a href="/b">this</a> or https://example.org/c.'
    assert extract_link_targets(text) == ["/a", "/b", "https://example.org/c"]


@pytest.mark.parametrize(
    ("a", "b", "is_equal"),
    [
        ("make  # build it\n\n# next\nls", "make # compilar\nls", True),
        ("f(); // call\n/* one\ntwo */", "f(); // llamada\n/* uno */", True),
        ("cp <file> .", "cp <archivo> .", True),
        ("cp a_⟨name⟩ .", "cp a_⟨nombre⟩ .", True),
        ("make\n... edit it\n...", "make\n... edítelo\n…", True),
        (">>> if a:\n...     f()", ">>> if a:\n...     g()", False),
        ('print("a # b")', 'print("a # c")', False),
        ("curl http://example.org/a", "curl http://example.org/b", False),
        ("color: #fff", "color: #000", False),
        ("git checkout -- a", "git checkout -- b", False),
        ("rm /* && ls", "rm /tmp/* && ls", False),
    ],
)
def test_normalize_code_ignores_only_comments(a, b, is_equal):
    assert (normalize_code(a) == normalize_code(b)) == is_equal


@pytest.mark.parametrize(
    ("text", "target_language", "is_copy", "expected"),
    [
        ("Wipe the lens with a dry cloth before each use.", "es", True, "en"),
        ("Wipe the lens with a dry cloth before each use.", "ja", False, "en"),
        ("Essuyez la lentille avec un chiffon sec avant chaque utilisation.", "es", False, "fr"),
        ("Essuyez la lentille avec un chiffon sec avant chaque utilisation.", "es", True, None),
        ("Limpie la lente con un paño seco antes de cada uso.", "es", False, None),
        ("Save changes", "de", True, "en"),
        ("Save changes", "sw", True, "en"),
        ("Save changes", "ka", True, "en"),
        ("Comma-separated values", "ru", True, "en"),
        ("GitHub", "ka", True, None),
        ("Google Drive", "ja", True, None),
        *((text, "es", True, None) for text in ("OK", "Error", "Python", "{name}: URL")),
    ],
)
def test_detect_wrong_language_ignores_names_and_quotations(
    text, target_language, is_copy, expected
):
    assert detect_wrong_language(text, "en", target_language, is_copy=is_copy) == expected


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("it/docs/a.md", "it/docs/pt-BR/a.md", (None, "pt")),
        ("a.md", "a.es.md", (None, "es")),
        ("en.json", "de.json", ("en", "de")),
        ("app_en.arb", "app_pt_BR.arb", ("en", "pt")),
        ("README.md", "README-de.md", (None, "de")),
        ("po/de.po", "po/de.po", ("en", "de")),
        ("de/LC_MESSAGES/app.po", "de/LC_MESSAGES/app.po", ("en", "de")),
        ("src.txt", "mt.txt", (None, None)),
    ],
)
def test_infer_path_languages_uses_differing_parts(a, b, expected):
    assert infer_path_languages(a, b) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("the `guest` account", "das `guest`-Konto", ([], [])),
        ("the `pump-tools` package", "das pump-tools-Paket", ([], [])),
        ("Run `make` first", "Make zuerst", ([], [])),
        ("Set `true`", "Ponga `True`", (["true"], ["True"])),
        ("Pass `-f`", "Pase -F", (["-f"], [])),
        ("Use `stable`", "Use unstable", (["stable"], [])),
        ("Install `pump`", "Instale `pump-doc`", (["pump"], ["pump-doc"])),
    ],
)
def test_find_unmatched_backtick_code_allows_affixes(source, target, expected):
    assert find_unmatched_backtick_code(source, target) == expected


@pytest.mark.parametrize(
    ("source", "target", "language", "expected"),
    [
        ("Oct.", "10月", "ja", "same"),
        ("Welsh", "валлийский", "ru", "same"),
        ("Sep", "Sep", "es", "same"),
        ("Tuesday", "Donnerstag", "de", "different"),
        ("Lithuanian", "Lettiska", "sv", "different"),
        ("Spanish", "Spanish", "de", "untranslated"),
        ("Polish", "Polieren", "de", None),
        ("Tuesday", "Tuesday", None, None),
    ],
)
def test_compare_cldr_names_identifies_named_entity(source, target, language, expected):
    assert compare_cldr_names(source, target, "en", language) == expected


def test_expand_icu_messages_rejects_translated_select_case():
    source = "{role, select, owner {Yours} other {Shared}}"
    assert expand_icu_messages(source, "{role, select, other {Compartido}}")
    with pytest.raises(ValueError, match="no case dueño"):
        expand_icu_messages(source, "{role, select, dueño {Tuyo} other {Compartido}}")


def test_is_date_format_distinguishes_patterns_from_prose():
    assert all(map(is_date_format, ["%Y-%m-%d", "%B %-d at %H:%M", "MMM d, yyyy 'at' h:mm a"]))
    assert not any(map(is_date_format, ["%d of %d", "Due by %H:%M", "Add a comment", "5 mm wide"]))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (("E&xit", "&Beenden"), ("Exit", "Beenden")),
        (
            ("_Open %(file_name)s", "%(file_name)s ö_ffnen"),
            ("Open %(file_name)s", "%(file_name)s öffnen"),
        ),
        (("_Open", "開く(_O)"), ("Open", "開く")),
        (("Set user_id", "user_id setzen"), ("Set user_id", "user_id setzen")),
    ],
)
def test_remove_accelerators_keeps_identifiers(texts, expected):
    assert remove_accelerators(*texts) == expected


@pytest.mark.parametrize("text", ["5 mm", "%s mm", "{0} mm"])
def test_is_date_format_rejects_length_in_millimeters(text):
    assert not is_date_format(text)
