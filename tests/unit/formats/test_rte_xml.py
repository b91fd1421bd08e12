import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from xentail import InputError, Pair
from xentail.formats import read_pairs, rte_xml, write_pairs


@pytest.fixture
def read_content(tmp_path):
    def read_text(content, file_encoding="utf-8"):
        (tmp_path / "pairs.xml").write_bytes(content.encode(file_encoding))
        return list(read_pairs(tmp_path / "pairs.xml"))

    return read_text


def build_corpus(text):
    return f'<corpus><pair id="1"><t>{text}</t><h>b</h></pair></corpus>'


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ('<devset><pair id="7" value="TRUE"><t>a</t><h>b</h></pair></devset>', "entailment"),
        (
            "<?xml version='1.0'encoding='utf-8'?>\n<testset>"
            '<pair id="7" entailment="NONENTAILMENT"><t>\n  a\n </t><h>b</h></pair></testset>',
            "no_entailment",
        ),
        (
            '\n<?xml version="1.0"?><!DOCTYPE c SYSTEM "absent.dtd">'
            '<c><pair id="7" entailment="backward"><t1>a</t1><t2>b</t2></pair></c>',
            "backward",
        ),
        (
            "<!DOCTYPE c [\n<!ELEMENT c (pair+)>\n<!ATTLIST pair id CDATA #REQUIRED>\n]>"
            '<c xmlns="urn:x"><set><PAIR ID="7"><T>a</T><H>b</H></PAIR></set></c>',
            None,
        ),
    ],
)
def test_read_pairs_accepts_rte_dialects(read_content, content, label):
    assert [(row.id, row.pair, row.label) for row in read_content(content)] == [
        ("7", Pair("a", "b"), label)
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("Q&A; R&D & more", "Q&A; R&D & more"),
        ("&amp;lt; &quot;&#xA3;&#233;", '&lt; "£é'),
        ("caf&eacute; 1 < 2 <3", "café 1 < 2 <3"),
        ("<![CDATA[a & b\n<i>&amp;]]> & c", "a & b\n<i>&amp; & c"),
        ("a<!-- & <![CDATA[ --> & b", "a & b"),
        ("one <b>bold</b> word<br/>two", "one bold word\ntwo"),
        ("a & " * 40_000 + "b", "a & " * 40_000 + "b"),
    ],
    ids=["ampersand", "references", "html entity", "cdata", "comment", "inline tags", "long"],
)
def test_read_pairs_preserves_special_characters(read_content, markup, expected):
    assert read_content(build_corpus(markup))[0].pair.text == expected


@pytest.mark.parametrize(
    ("declared", "file_encoding"),
    [("UTF-8", "utf-16"), ("UTF-8", "cp1252"), ("ISO-8859-1", "latin-1"), ("UTF-8", "utf-8-sig")],
)
def test_read_pairs_ignores_wrong_declared_encoding(read_content, declared, file_encoding):
    content = f'<?xml version="1.0" encoding="{declared}"?>{build_corpus("El niño comió")}'
    assert read_content(content, file_encoding)[0].pair.text == "El niño comió"


def test_read_pairs_loads_no_external_entity(read_content, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    (tmp_path / "other.dtd").write_text('<!ENTITY x "private">')
    with pytest.raises(InputError, match="line 1: XML that declares an entity"):
        read_content(
            f'<!DOCTYPE c [<!ENTITY x SYSTEM "{tmp_path}/other.txt">]>{build_corpus("&x;")}'
        )
    assert (
        read_content(f'<!DOCTYPE c SYSTEM "{tmp_path}/other.dtd">{build_corpus("&x;")}')[
            0
        ].pair.text
        == "&x;"
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (build_corpus("a")[:-9] + "\n<pair><t>cut", "line 2: not valid XML"),
        (build_corpus("a").replace("</t>", ""), "mismatched tag"),
        (build_corpus("<i>" * 200), "nested deeper than the limit"),
        ("<html><body/></html>", "no <pair> element"),
        ("<c><pair><a>x</a><h>y</h></pair></c>", "no 'text' column, only 'a', 'h'"),
    ],
)
def test_read_pairs_reports_invalid_xml(read_content, content, cause):
    with pytest.raises(InputError, match=cause):
        read_content(content)


def test_write_pairs_preserves_extra_attributes_and_elements(read_content, tmp_path):
    pair = (
        '  <pair id="3" entailment="YES" task="IE">\n    <t>a</t>\n    <h>b</h>\n'
        '    <e confidence="5">why</e>\n  </pair>\n'
    )
    rows = read_content(f"<c>{pair}</c>")
    assert rows[0].fields == {"task": "IE", "e": "why", "e.confidence": "5"}
    write_pairs(rows, tmp_path / "out.xml")
    assert pair in (tmp_path / "out.xml").read_text()


def test_read_pairs_reads_language_attributes(read_content):
    [row] = read_content('<c><pair><t xml:lang="es">a</t><h lang="en">b</h></pair></c>')
    assert row.pair == Pair("a", "b", "es", "en")


def test_read_pairs_skips_long_comment_up_to_limit(read_content, monkeypatch):
    pair = "<pair><t>a</t><h>b</h></pair>\n"
    content = f"<corpus><!--\n{pair * 100_000}-->\n{pair}</corpus>"
    [row] = read_content(content)
    assert row.pair == Pair("a", "b")
    assert row.location.endswith("line 100003")
    monkeypatch.setattr(rte_xml, "MAX_RECORD_CHARACTERS", 100_000)
    with pytest.raises(InputError, match=r"line 1: .* longer than the limit"):
        read_content(content)


@pytest.mark.parametrize(
    "text",
    [
        "Si a<b, entonces sí.",
        "a<b and c>d",
        "x<é",
        "Use List<String> or\nMap<K> here.",
        "Write to <info@example.org> or <https://example.org/?a=1&b=2>.",
        "</3 <! <? <=",
        'a<b c="d> e',
    ],
)
def test_read_pairs_keeps_text_when_less_than_sign_is_bare(read_content, text):
    assert read_content(build_corpus(text))[0].pair.text == text


@settings(derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("<>ab =\"'&\n", max_size=30))
def test_read_pairs_keeps_text_when_it_has_no_end_tag(read_content, text):
    assert read_content(build_corpus(f"x{text}x"))[0].pair.text == f"x{text}x"


def test_read_pairs_keeps_attributes_when_they_contain_angle_brackets(read_content):
    [row] = read_content('<c><pair a="1>0"\n id="7"\n b="x<y & z"><t>a</t><h>b</h></pair></c>')
    assert (row.id, row.fields) == ("7", {"a": "1>0", "b": "x<y & z"})
