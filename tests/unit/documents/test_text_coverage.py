"""Every word and every file is either judged or listed in `skipped`."""

import csv
import json
import re
from io import StringIO
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.document_files import create_file, create_pdf
from tests.fakes import create_fake_judge
from xentail import InputError, check, diff
from xentail.documents import Document, check_log, html_report
from xentail.documents.check_task import CheckTask
from xentail.documents.directories import scan_directory
from xentail.documents.inputs import split_document
from xentail.documents.report import describe_direction

WORD = re.compile(r"Word\d+x")


@st.composite
def generate_content(draw):
    words = (f"Word{number}x" for number in count())

    def generate_words(minimum=1):
        return [next(words) for _ in range(draw(st.integers(minimum, 4)))]

    content = [("paragraph", next(words))]
    kinds = st.sampled_from(["heading", "paragraph", "code", "list", "table"])
    for kind in draw(st.lists(kinds, max_size=6)):
        if kind == "table":
            header = generate_words(2)
            rows = [[next(words) for _ in header] for _ in range(draw(st.integers(1, 3)))]
            content.append((kind, [header, *rows]))
        elif kind == "list":
            content.append((kind, generate_words()))
        else:
            separator = " " if kind == "heading" else draw(st.sampled_from([" ", "\n", ".\n"]))
            content.append((kind, separator.join(generate_words())))
    return content


def render_content(content, extension):
    """Return the file, and a text that has each word on the line that it must be reported at."""
    rows = [WORD.findall(str(value)) for _, value in content]
    if extension == "json":
        source = json.dumps({row[0]: row[1:] for row in rows}, indent=1)
    elif extension == "jsonl":
        source = "\n".join(json.dumps({row[0]: row[1:]}) for row in rows)
    elif extension == "csv":
        csv.writer(file := StringIO()).writerows(rows)
        source = file.getvalue()
    elif extension == "pdf":
        source = "\n".join(word for row in rows for word in row)
        return create_pdf(*("\n".join(row) for row in rows)), source
    elif extension == "docx":
        units = [value if kind in ("list", "table") else [value] for kind, value in content]
        source = "\n".join(repr(line).replace("\\n", " ") for unit in units for line in unit)
        return create_file(content, extension), source
    else:
        source = create_file(content, extension).decode()
    return source.encode(), source


@pytest.mark.integration  # Slow.
@pytest.mark.parametrize(
    "extension", ["txt", "md", "mdx", "auto", "html", "rst", "docx", "pdf", "json", "jsonl", "csv"]
)
@settings(max_examples=15, derandomize=True, deadline=None)
@given(content=generate_content())
def test_every_word_is_checked_or_skipped_at_its_location(extension, content):
    data, source = render_content(content, extension)
    document = Document.from_bytes(data, f"a.{extension}", "auto" if extension == "auto" else None)
    task = CheckTask([], document, create_fake_judge(), hypothesis_lang="en")
    reported_words = set()
    for unit in [*task.claims, *task.skipped]:
        for match in WORD.finditer(unit.text):
            reported_words.add(match[0])
            offset = source.index(match[0])
            start = unit.start + match.start()
            if unit.start == unit.end:
                line = unit.line + unit.text.count("\n", 0, match.start())
            elif start < document.get_block(start).value_start:
                line = None  # A header is reported at its cell's line.
            else:
                line = document.get_line_number(start)
            assert line in (None, source.count("\n", 0, offset) + 1)
            if unit.start < unit.end and extension not in ("docx", "pdf"):
                expected_range = offset, offset + len(match[0])
                assert document.get_source_range(start, start + len(match[0])) == expected_range
    assert reported_words == set(WORD.findall(source))


FRAGMENTS = [
    *("word", "漢字。", ". ", " ", "\n", "\n\n", "\r\n", "# ", "- ", "> ", "```", "`", "*", "1."),
    *("<p>", "</p>", "<td>", "<br>", "<pre>", "</pre>", "<!--", "-->", "<![", "<", "&amp;", "&#0;"),
    *("|", "|-|", "---", "[", "](", ")", "{{<", ">}}", "!!! note", "    ", "[^1]", ":", "&#10;"),
    *("<table>", "</table>", "<sup>", "</sup>", "~~", "{note}", ":::", '=== "a"', ".. a::", "<A>"),
]


@pytest.mark.parametrize("kind", ["markdown", "mdx", "auto", "html", "rst", "csv"])
@settings(max_examples=100, derandomize=True, deadline=None)
@given(text=st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_arbitrary_markup_gives_valid_lines_or_input_error(kind, text):
    try:
        document = Document.from_text(text, "a", kind)
    except InputError as error:
        assert kind != "auto" and re.search("never closed|invalid CSV", str(error))
    else:
        lines = [unit.line for unit in (*split_document(document, "en"), *document.skipped)]
        assert all(1 <= line <= text.count("\n") + 1 for line in lines)


def create_price_list(price):
    return [
        ("heading", "Ferry"),
        ("paragraph", "The ferry leaves from the north pier."),
        ("list", ["Bicycles travel free.", "Dogs need a ticket."]),
        ("code", "ferry --book"),
        ("table", [["Ticket", "Adult", "Child"], ["Single", f"{price} euros", "4 euros"]]),
    ]


@pytest.mark.parametrize("extension", ["md", "html", "rst", "docx"])
def test_diff_gives_same_findings_in_every_format(extension):
    a, b = (
        Document.from_bytes(create_file(create_price_list(price), extension), f"a.{extension}")
        for price in (8, 11)
    )
    result = diff(a, b, judge=create_fake_judge(), a_lang="en", b_lang="en")
    assert [(item.kind, item.a.text, item.b.text) for item in result.findings] == [
        ("conflict", "Single, Adult: 8 euros.", "Single, Adult: 11 euros.")
    ]
    assert not result.skipped


def test_diff_summary_does_not_claim_equality_when_content_is_skipped():
    a, b = (f"Run this.\n\n```\nrm x # {name}\n```" for name in "ab")
    result = diff(a, b, judge=create_fake_judge())
    assert describe_direction(result) == (
        "in the parts compared, no difference was found; 2 skipped (code comment: 2)"
    )
    assert result.to_dict()["skipped"][0]["reason"] == "code_comment"


def test_check_and_check_log_read_strings_as_markup():
    passage = "<table><tr><th>Room<th>Bath<tr><td>Twin<td>✅</table>"
    answer = "| Room | Bath | Desk |\n|-|-|-|\n| Twin | **yes** | |"
    judge = create_fake_judge()
    log = [{"answer": answer, "passages": [passage]}]
    for result in check(passage, answer, judge=judge), check_log(log, judge=judge):
        (claim,) = result.claims
        assert claim.text == claim.evidence[0].text == "Twin, Bath: yes."
        reasons = [span["reason"] for span in result.to_dict()["skipped"]]
        assert reasons == ["table_header", "empty_cell", "source_table_header"]
        assert "3 skipped" in html_report(result)


def test_scan_directory_follows_links_and_lists_every_file(tmp_path):
    root = tmp_path / "site"
    for name in "site/a.rst", "site/b.png", "site/.git/c.md", "common/d.md":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("The gate is shut.")
    (root / "common").symlink_to("../common")
    (root / "common/back").symlink_to("../site")
    result = check(root, "The gate is shut.", judge=create_fake_judge())
    assert len(result.skipped) == 3
    (root / "out.json").write_text(json.dumps(result.to_dict(), indent=2))
    paths, skipped = scan_directory(root)
    assert paths == [root / "a.rst", root / "common/d.md"]
    assert {span.file.removeprefix(f"{root}/"): span.reason for span in skipped} == {
        ".git": "ignored_file",
        "b.png": "unsupported_format",
        "common/back": "link_loop",
        "out.json": "xentail_report",
    }


@pytest.mark.parametrize(("value", "conflict_count"), [("1,000", 0), ("103", 1)])
def test_diff_compares_superscript_as_exponent(value, conflict_count):
    sentence = "The old barrel in the cellar holds {} apples."
    result = diff(
        *map(sentence.format, ("10<sup>3</sup>", value)), judge=create_fake_judge(), a_lang="en"
    )
    assert [finding.kind for finding in result.findings].count("conflict") == conflict_count
