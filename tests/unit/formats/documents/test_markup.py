import pytest

from xentail import InputError
from xentail.formats.documents import Document
from xentail.formats.documents.builder import MAX_NESTING


def parse_document(text, kind):
    return Document.from_text(text, "page", kind)


def get_texts(document):
    return [document.text[block.start : block.end] for block in document.blocks]


def get_skipped(document):
    return [(item.reason, item.text) for item in document.skipped]


CONTAINERS = {
    "tab": ("markdown", '=== "Mac"\n\n    Keep it.\n\n\n    Too.\nEnd.', "Mac|Keep it.|Too. End."),
    "nested-tab": ("markdown", '!!! note\n\n    === "Mac"\n\n        Keep it.', "Mac|Keep it."),
    "admonition": ("markdown", '???+ tip inline "Mind"\n    Keep it.', "Mind|Keep it."),
    "pymdown-block": ("markdown", "/// tip | Mind\nKeep it.\n///", "Mind|Keep it."),
    "anchor": ("markdown", "# Tea { #tea }\n\n## Cup {#cup .wide}", "Tea|Cup"),
    "alert": ("markdown", "> [!NOTE]\n> Keep it.", "Keep it."),
    "myst-fence": ("markdown", "```{admonition} Mind\n:class: x\n\nKeep it.\n```", "Mind|Keep it."),
    "myst-colons": ("markdown", "(top)=\n:::{note}\nKeep {ref}`it <x>`.\n:::", "Keep it."),
    "docusaurus": ("mdx", ":::tip[Mind]\nKeep it.\n:::", "Mind|Keep it."),
    "hugo": (
        "markdown",
        '{{< note >}}\nA {{< tip text="pod" >}} runs.\n{{< /note >}}',
        "A pod runs.",
    ),
    "hugo-code": ("markdown", "{{< highlight go >}}\nx := 1\n{{< /highlight >}}\nEnd.", "End."),
    "jsx": (
        "mdx",
        "import A from 'a'\n\n<A b={{c: 1}} title=\"Mind\">\n\n     Keep it.\n</A>",
        "Mind|Keep it.",
    ),
    "front-matter": ("markdown", "---\n\ntitle: x\n\n---\nKeep it.", "Keep it."),
    "rules": ("markdown", "---\nKeep it.\n\n---\nToo.", "Keep it.|Too."),
    "unknown-tag": (
        "markdown",
        "Use List<String> or a <select>.",
        "Use List<String> or a <select>.",
    ),
    "footnote": ("markdown", "It holds.[^1]\n\n[^1]: Mostly.", "It holds.|Mostly."),
    "sphinx": ("rst", ".. versionadded:: 2\n\n   Use :func:`~a.b`.\n\n.. _end:\n", "2|Use a.b."),
    "rst-note": ("rst", "Tea\n===\n\n.. note:: Keep |x|.\n\n.. |x| replace:: it", "Tea|Keep it."),
    "rst-include": ("rst", ".. include:: other.rst\n\nEnd.", "End."),
    "implied-end": ("html", "<p hidden>No.<p>Yes.<ul><li hidden>No<li>Two</ul>", "Yes.|Two"),
    "inactive-tab": ("html", '<div role="tabpanel" hidden>Keep it.</div>', "Keep it."),
    "script": ("html", "<script>a < b && '<p>'</script>Fish &amp; chi<b>ps</b>", "Fish & chips"),
    "indented-answer": ("auto", "One.\n\n    Two.", "One.|Two."),
    "bare-number": ("auto", "Yes.\n\n1907.\n\nSo.\n\n7.", "Yes.|1907.|So.|7."),
    "leading-number": ("auto", "64. That is all.", "64.|That is all."),
    "date": ("auto", "3. Oktober 1990.", "3. Oktober 1990."),
    "two-digit-date": ("markdown", "15. března je svátek.", "15. března je svátek."),
    "list-of-months": ("auto", "1. April\n2. August", "April|August"),
    "ruby": ("html", "<ruby>漢<rp>(<rt>kan<rp>)</ruby>字", "漢字"),
    "hidden-term": ("html", "<dl><dt hidden>No<dd>Keep it.</dl>", "Keep it."),
    "mathml": ("html", "<math><mn>1</mn><mn>2</mn><annotation>1/2</annotation></math>", "1 2"),
    "numbered-list": ("auto", "1. One\n2. Two", "One|Two"),
    "exclamation": ("auto", "!!! Do not open", "Do not open"),
    "braces": ("auto", "Set it to {size=4}", "Set it to {size=4}"),
    "jsx-inline": ("mdx", 'A <Tip title="x">pod</Tip> <Icon/> runs.', "A pod runs."),
    "jsx-compact": ("mdx", '<Tab label="A">\nOne\n</Tab>\n<Tab>\nTwo\n</Tab>', "A|One|Two"),
    "hugo-include": ("markdown", '{{< code file="a.go" >}}\n\nKeep it.', "Keep it."),
    "pep-role": ("markdown", "See {pep}`8`.", "See PEP 8."),
    "cut-chunk": ("auto", "<pre>cut here", "<pre>cut here"),
    "json-string": ("auto", '{"open": true}', "open: true."),
    "citation": ("auto", "[1] It opens.", "[1] It opens."),
}


@pytest.mark.parametrize(("kind", "source", "expected"), CONTAINERS.values(), ids=CONTAINERS)
def test_reader_extracts_prose_from_syntax(kind, source, expected):
    assert "|".join(get_texts(parse_document(source, kind))) == expected


@pytest.mark.parametrize(
    ("source", "expected", "skipped"),
    [
        ("10<sup>9</sup> bytes", "10^9 bytes", []),
        ("40 m<sup>2</sup>, 2<sup>nd</sup>, H<sub>2</sub>O", "40 m², 2nd, H2O", []),
        ("in 1907<sup>4</sup> too", "in 1907 too", [("footnote_mark", "4")]),
        ('at 12<sup><a href="#n">4</a></sup>', "at 12", [("footnote_mark", "4")]),
        ("costs <del>9</del><ins>7</ins>", "costs 7", [("deleted", "9")]),
        ("is ~~not~~ open", "is open", [("deleted", "not")]),
        ('is <span style="display: none">not</span> open', "is open", [("hidden", "not")]),
        ("<b>`get`</b><b>`set`</b>", "get set", []),
        ("2*5 or 7*8, *so* 2**3 or 4**5", "2*5 or 7*8, so 2**3 or 4**5", []),
        ("call __init__ now", "call __init__ now", []),
        ("see ![a cat](cat.png)", "see", [("image", "a cat")]),
    ],
)
@pytest.mark.parametrize("kind", ["markdown", "auto"])
def test_inline_markup_preserves_meaning(kind, source, expected, skipped):
    document = parse_document(source, kind)
    assert (document.text, get_skipped(document)) == (expected, skipped)


def test_blocks_have_heading_path_and_lead_in():
    document = parse_document("# A\n## B\n## C\nBring:\n- Tea\n  - Green\n- Milk", "markdown")
    assert [(block.kind, block.heading_path, block.lead_in) for block in document.blocks[3:]] == [
        ("paragraph", ("A", "C"), None),
        ("list_item", ("A", "C"), "Bring:"),
        ("list_item", ("A", "C"), "Tea"),
        ("list_item", ("A", "C"), "Bring:"),
    ]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("markdown", "Run `ls` as {user}, see [help](/h?a&b).\n\n```\nls  -l\n```"),
        (
            "html",
            'Run <code>ls</code> as {user}, see <a href="/h?a&amp;b">help</a>.<pre>ls  -l</pre>',
        ),
        ("rst", "Run ``ls`` as {user}, see `help </h?a&b>`_.\n\n::\n\n  ls  -l"),
    ],
)
def test_reader_keeps_spans_and_code_blocks(kind, source):
    document = parse_document(source, kind)
    assert [(s.kind, document.text[s.start : s.end], s.target) for s in document.spans] == [
        ("code", "ls", None),
        ("placeholder", "{user}", None),
        ("link", "help", "/h?a&b"),
    ]
    assert get_skipped(document) == [("code_block", "ls  -l")]


def test_get_source_range_indexes_original_string():
    source = "\ufeffOne.\r\n\r\n> A [**big**](big.html) &euro;5\r\n> ` fee ` is big."
    document = parse_document(source, "auto")
    for extracted, original in ("€5", "&euro;5"), ("fee", "fee"), ("A big", "A [**big"):
        offset = document.text.index(extracted)
        start, end = document.get_source_range(offset, offset + len(extracted))
        assert source[start:end] == original


def test_table_cells_have_headers_when_empty_or_symbolic():
    document = parse_document(
        "| Room | Bath | Desk |\n|-|-|-|\n| Twin | ✔️ | |\n| 12 | ✗ | 2 |", "markdown"
    )
    assert get_texts(document) == [
        "Room | Bath | Desk",
        "Twin, Bath: yes.",
        "Twin, Desk: (empty).",
        "Room 12, Bath: no.",
        "Room 12, Desk: 2.",
    ]
    assert (document.blocks[2].row_header, document.blocks[2].column_header) == ("Twin", "Desk")
    assert [document.get_line_number(block.start) for block in document.blocks] == [1, 3, 3, 4, 4]


def test_table_expands_merged_cells():
    document = parse_document(
        "<table><tr><th rowspan=2>Room<th colspan=2>Price<tr><th>May<th>June"
        "<tr><td>Twin<td colspan=2>80</table>",
        "html",
    )
    assert get_texts(document)[2:] == ["Twin, Price May: 80.", "Twin, Price June: 80."]


@pytest.mark.parametrize("suffix", ["<!-- Lost.", "<pre>Lost.", "<script>Lost.", "<a href='Lost."])
def test_html_rejects_unclosed_element(suffix):
    with pytest.raises(InputError, match=r"page, line 2: .* never closed"):
        parse_document(f"<p>Kept.</p>\n{suffix}", "html")


NESTED_SOURCES = {
    "quote": ("markdown", lambda depth: ">" * depth + " Deep."),
    "list": ("mdx", lambda depth: "- " * depth + "Deep."),
    "tab": (
        "markdown",
        lambda depth: (
            "".join(f'{"    " * i}=== "a"\n' for i in range(depth)) + "    " * depth + "Deep."
        ),
    ),
    "rst": ("rst", lambda depth: "".join(f"{' ' * i}a\n\n" for i in range(depth)) + "Deep."),
    "json": ("json", lambda depth: "[" * depth + '"Deep."' + "]" * depth),
}


@pytest.mark.parametrize(("kind", "create_source"), NESTED_SOURCES.values(), ids=NESTED_SOURCES)
def test_reader_rejects_nesting_over_limit(kind, create_source):
    assert "Deep." in parse_document(create_source(20), kind).text
    for depth in MAX_NESTING + 5, 4 * MAX_NESTING:
        with pytest.raises(InputError, match=f"nested more than {MAX_NESTING}"):
            parse_document(create_source(depth), kind)


def test_html_table_keeps_column_of_cell_spanning_into_short_row():
    html = "<table><tr><th>Inn<th>Beds<th>View<tr><td>Rose<td>2<td rowspan=2>sea<tr><td>Elm</table>"
    assert get_texts(parse_document(html, "html"))[-2:] == [
        "Elm, Beds: (empty).",
        "Elm, View: sea.",
    ]


def test_markdown_table_reports_excess_cells():
    rows = [
        "Inn | View",
        "--- | ---",
        "| Rose | sea | and hills |",
        r"| Elm | a\|b\|c |",
        "| Oak | |",
    ]
    document = parse_document("\n".join(rows), "markdown")
    assert get_skipped(document) == [("hidden", "and hills")]
    assert document.skipped[0].line == 3
