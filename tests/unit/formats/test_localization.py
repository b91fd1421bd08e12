import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail import InputError
from xentail.formats.localization import read_bilingual_file, read_file_pair
from xentail.formats.localization.key_value import read_json

CATALOG = """\
# A comment.
msgid ""
msgstr ""
"Language: ru\\n"
"Plural-Forms: nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2);\\n"

#: menu.py:4
msgctxt "verb"
msgid "Open"
msgstr ""
"От"
"крыть"

#, fuzzy
msgid "%d file"
msgid_plural "%d files"
msgstr[0] "%d файл"
msgstr[1] "%d файла"
msgstr[2] ""

#~ msgid "Old"
#~ msgstr "Старый"
"""
XLIFF_1 = """\
<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file source-language="en" target-language="es"><body><group>
<trans-unit id="hi"><source>Hi <g id="1">dear</g> <ph id="2">%s</ph></source>
<target>Hola <x id="2"/></target><alt-trans><target>No</target></alt-trans></trans-unit>
</group><group translate="no"><trans-unit id="brand"><source>Acme</source></trans-unit></group>
</body></file></xliff>"""
XLIFF_2 = """\
<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">
<file id="f"><unit id="u"><segment><source>One.</source><target>Eins.</target></segment>
<segment><source><pc id="1">Two</pc>.</source></segment></unit></file></xliff>"""
TMX = """\
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="en"/><body><tu tuid="7">
<tuv xml:lang="fr"><seg>Oui</seg></tuv>
<tuv xml:lang="EN-GB"><seg>Yes</seg></tuv>
<tuv xml:lang="de"><seg><bpt i="1" x="1">&lt;b></bpt>Ja<ept i="1">&lt;/b></ept></seg></tuv>
</tu></body></tmx>"""


@pytest.fixture
def read_units(tmp_path):
    def write_and_read(files, **options):
        paths = [tmp_path / name for name in files]
        for path in paths:
            path.write_text(files[path.name], "utf-8")
        return (read_file_pair if len(paths) == 2 else read_bilingual_file)(*paths, **options)

    return write_and_read


def summarize_units(units):
    return [(unit.key, unit.source, unit.target) for unit in units]


def test_read_po_pairs_contexts_and_plural_forms(read_units):
    units = read_units({"ru.po": CATALOG})
    assert summarize_units(units) == [
        ("verb", ("Open", 9), ("Открыть", 10)),
        ("msgstr[0]", ("%d file", 15), ("%d файл", 17)),
        ("msgstr[1]", ("%d files", 15), ("%d файла", 18)),
        ("msgstr[2]", ("%d files", 15), ("", 19)),
    ]
    assert [unit.is_fuzzy for unit in units] == [False, True, True, True]
    assert units[0].target_language == "ru"


def test_read_po_uses_plural_source_for_only_form(read_units):
    content = (
        'msgid ""\nmsgstr "Plural-Forms: nplurals=1; plural=0;\\n"\n'
        'msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] "%d 個"\n'
    )
    assert read_units({"ja.po": content})[0].source.text == "%d files"


@pytest.mark.parametrize(
    ("expression", "expected_counts"),
    [
        ("0", [None]),
        ("n > 1", [1, None]),
        ("n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : 3", [0, 1, 2, None]),
    ],
)
def test_read_po_sets_count_of_singular_and_single_count_forms(
    read_units, expression, expected_counts
):
    content = (
        f'msgid ""\nmsgstr "Plural-Forms: plural={expression};\\n"\n'
        'msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] "x"\n'
    )
    assert [unit.count for unit in read_units({"a.po": content})] == expected_counts


def test_read_xliff_renders_inline_codes_of_version_1(read_units):
    greeting, brand = read_units({"a.xlf": XLIFF_1})
    assert (greeting.source, greeting.target) == (("Hi <g1>dear</g1> {x2}", 4), ("Hola {x2}", 5))
    assert (greeting.target_language, brand.is_translatable) == ("es", False)


def test_read_xliff_yields_segments_of_version_2(read_units):
    assert summarize_units(read_units({"a.xliff": XLIFF_2})) == [
        ("u/1", ("One.", 2), ("Eins.", 2)),
        ("u/2", ("<g1>Two</g1>.", 3), None),
    ]


def test_read_tmx_pairs_source_with_each_language(read_units):
    assert summarize_units(read_units({"a.tmx": TMX})) == [
        ("7", ("Yes", 4), ("Oui", 3)),
        ("7", ("Yes", 4), ("<g1/>Ja", 5)),
    ]


def test_read_file_pair_matches_nested_keys_across_formats(read_units):
    source = '{"menu": {\n"open": "Open",\n"no": "No"}, "@note": "x", "size": 3,\n"tips": ["Go"]}'
    target = "base: &base\n  no: No\nmenu:\n  <<: *base\n  open: Abrir\n"
    assert summarize_units(read_units({"en.json": source, "es.yml": target})) == [
        ("menu.open", ("Open", 2), ("Abrir", 5)),
        ("menu.no", ("No", 3), ("No", 2)),
        ("size", ("3", 3), None),
        ("tips.0", ("Go", 4), None),
        ("base.no", None, ("No", 2)),
    ]


def test_read_file_pair_handles_locale_roots_and_plural_categories(read_units):
    source = "en:\n  cat:\n    one: A cat\n    other: Cats\n"
    target = "pl:\n  cat:\n    few: Koty\n    other: Kotów\n"
    units = read_units({"en.yml": source, "pl.yml": target})
    assert [(unit.key, unit.source.text, unit.target_language) for unit in units] == [
        ("cat.other", "Cats", "pl"),
        ("cat.few", "Cats", "pl"),
    ]


@given(st.dictionaries(st.text('ab"\\\n{', min_size=1), st.text()))
def test_read_json_locates_every_string(messages):
    expected = {key: (text, line) for line, (key, text) in enumerate(messages.items(), 2)}
    assert read_json(json.dumps(messages, indent=1), "en.json") == expected


def test_read_file_pair_groups_cues_by_time(read_units):
    source = (
        "1\n00:00:01,000 --> 00:00:02,000\n<i>We leave</i>\n"
        "2\n00:00:02,000 --> 00:00:04,000\nat dawn.\n\n"
        "3\n00:00:04,000 --> 00:00:05,000\nHurry.\n"
    )
    target = (
        "WEBVTT\n\nNOTE a comment\n\nintro\n00:01.100 --> 00:04.100 align:start\n"
        "<v Ana>Salimos\nal alba.\n\n00:09.000 --> 00:10.000\nAdiós.\n"
    )
    assert summarize_units(read_units({"en.srt": source, "es.vtt": target})) == [
        ("0:00:01.000", ("We leave at dawn.", 3), ("Salimos al alba.", 7)),
        ("0:00:04.000", ("Hurry.", 10), None),
        ("0:00:09.000", None, ("Adiós.", 11)),
    ]


def test_read_file_pair_rejects_unequal_line_counts(read_units):
    assert len(read_units({"a.txt": "One\n\nTwo\n\n", "b.txt": "Uno\n\nDos"}, aligned=True)) == 3
    with pytest.raises(InputError, match=r"a\.txt has 2 and .*b\.txt has 1"):
        read_units({"a.txt": "One\nTwo\n", "b.txt": "Uno\n"}, aligned=True)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{level}: &a{level} [*a{level - 1}, *a{level - 1}]\n" for level in range(1, 40)
)
MALFORMED_FILES = {
    "unclosed.po": ('msgid "a"\nmsgstr "b\n', "line 2: not valid PO"),
    "order.po": ('msgid "a"\nmsgstr "b"\nmsgstr "c"\n', "line 3: not valid PO"),
    "unclosed.xlf": ("<xliff>\n<file></xliff>", "line 2: not valid XML"),
    "root.xlf": ("<html/>", "line 1: expected the root element <xliff>"),
    "deep.xlf": ("<xliff>" + "<g>" * 200, "nested deeper"),
    "entity.tmx": ('<!DOCTYPE tmx [\n<!ENTITY e SYSTEM "x.txt">]><tmx/>', "line 2: the custom"),
    "dtd.tmx": ('<!DOCTYPE tmx SYSTEM "x.dtd">\n<tmx>&e;</tmx>', "line 2: the custom entity"),
    "comma.json": ('{"a": "b"\n"c": "d"}', "line 2: not valid JSON"),
    "twice.json": ('{"a": "b",\n"a": "b"}', "line 2: the key 'a' occurs twice"),
    "deep.json": ("[" * 5000 + "]" * 5000, "nested deeper"),
    "colon.yml": ("a: b\nc: d: e\n", "line 2: not valid YAML"),
    "cycle.yml": ("a: &a [*a]", "nested deeper"),
    "aliases.yml": (ALIAS_BOMB, "more than the limit"),
    "repeats.yml": (f"a: &a {'x' * 20_000}\nb: [{'*a, ' * 600}]", "20,000,000 characters"),
    "key.json": (json.dumps({"k" * 5001: "v"}), "line 1: the key path is longer"),
    "arrow.srt": ("1\n00:00:01,000 -> 00:00:02,000\nHi\n", "line 1: expected a cue"),
    "time.vtt": ("WEBVTT\n\n00:01.000 --> soon\nHi\n", "line 3: expected a start time"),
}


@pytest.mark.parametrize("name", MALFORMED_FILES)
def test_reader_names_cause_for_malformed_file(read_units, name):
    content, expected = MALFORMED_FILES[name]
    names = [name] if name.endswith((".po", ".xlf", ".tmx")) else [name, f"other-{name}"]
    with pytest.raises(InputError, match=f"{name}.*{expected}"):
        read_units(dict.fromkeys(names, content))


def test_read_file_pair_keeps_comparison_signs_in_cue(tmp_path):
    cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n<i>Is</i> x <5 or >3?<00:01.500>\n"
    (path := tmp_path / "a.vtt").write_text(cue)
    (unit,) = read_file_pair(path, path)
    assert unit.source.text == "Is x <5 or >3?"
