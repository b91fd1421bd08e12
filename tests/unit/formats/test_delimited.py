import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xentail import InputError
from xentail.formats import ReadOptions, delimited, read_pairs, read_records, write_records

COMMA_CSV = (
    'text,hypothesis,label\n"El niño comió, y durmió.",NA,None\n"Dijo ""sí""",Habló,Entailment\n'
)
PAIRS = [("El niño comió, y durmió.", "NA"), ('Dijo "sí"', "Habló")]
SEMICOLON_CSV = COMMA_CSV.replace(",", ";").replace("ó; y", "ó, y")


@pytest.fixture
def read_content(tmp_path):
    def read_text(content, name="pairs.csv", file_encoding="utf-8", **options):
        (tmp_path / name).write_bytes(content.encode(file_encoding))
        return list(read_pairs(tmp_path / name, ReadOptions(**options)))

    return read_text


def get_texts(rows):
    return [row.error or (row.pair.text, row.pair.hypothesis) for row in rows]


@pytest.mark.parametrize("file_encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    "content",
    [
        COMMA_CSV,
        SEMICOLON_CSV,
        "sep=;\n" + SEMICOLON_CSV,
        COMMA_CSV.replace(",", "\t").replace("ó\t y", "ó, y"),
        COMMA_CSV.replace("\n", "\r\n"),
        COMMA_CSV.replace("\n", "\r"),
        'My "pairs, of text,,\n\n,,\n' + COMMA_CSV,
        COMMA_CSV.replace("\n", "\n,,\n\n"),
        COMMA_CSV.replace("\n", ",,\n"),
        COMMA_CSV.replace("text,hypothesis,label", " TEXT ,Hypothesis,Label"),
        COMMA_CSV.replace("None\n", "None\ntext,hypothesis,label\n"),
    ],
    ids=[
        *("comma", "semicolon", "sep line", "tab", "crlf", "cr", "title", "blank rows"),
        *("trailing delimiters", "header case", "repeated header"),
    ],
)
def test_read_pairs_accepts_common_csv_dialects(read_content, content, file_encoding):
    rows = read_content(content, file_encoding=file_encoding)
    assert get_texts(rows) == PAIRS
    assert [(row.label, row.fields) for row in rows] == [("no_entailment", {}), ("entailment", {})]


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Stop," he said.', "b"), ("c", 'a 5" nail')],
        [('"It begins here', "b"), ('and ends here"', "d")],
        [("a", '"It begins here'), ("c", 'and ends here"')],
        [('"Never closed', "b"), ("c", "d")],
        [('"A whole sentence."', "b")],
        [('"One, two."', "b"), ('He said "no".', "d")],
    ],
)
def test_read_pairs_keeps_quotes_in_unquoted_tsv(read_content, pairs):
    content = "sentence1\tsentence2\n" + "".join(f"{t}\t{h}\n" for t, h in pairs)
    assert get_texts(read_content(content, "pairs.tsv")) == pairs


@pytest.mark.parametrize(
    ("line", "pair"),
    [
        ('"He said ""no""."\tb', ('He said "no".', "b")),
        ('"One, two."\tb', ("One, two.", "b")),
        ('a\t"two\nlines"', ("a", "two\nlines")),
        ('"a\ttab"\tb', ("a\ttab", "b")),
        ('"a"\t"b"', ("a", "b")),
    ],
)
def test_read_pairs_unquotes_cells_in_excel_tsv(read_content, line, pair):
    assert get_texts(read_content(f"text\thypothesis\n{line}\n", "pairs.txt")) == [pair]


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("index", [0, 1, 2, 3])
def test_read_pairs_accepts_line_break_in_header(read_content, delimiter, index):
    header, cells = ["id", "text", "hypothesis"], ["7", '"a"', "b"]
    header.insert(index, '"My\nnote"')
    cells.insert(index, "c")
    [row] = read_content(f"{delimiter.join(header)}\n{delimiter.join(cells)}\n")
    assert (row.id, get_texts([row]), row.fields) == ("7", [("a", "b")], {"My\nnote": "c"})


def test_read_pairs_honors_quotes_option(read_content):
    assert get_texts(read_content('t\th\n"One, two."\tb\n', quotes=False)) == [('"One, two."', "b")]
    assert get_texts(read_content('t\th\n"One"\tb\n', quotes=True)) == [("One", "b")]


def test_read_pairs_skips_space_after_delimiter(read_content):
    assert get_texts(read_content('text, hypothesis\na, "b, c"\n')) == [("a", "b, c")]


def test_read_pairs_isolates_malformed_rows(read_content):
    results = get_texts(
        read_content('text,hypothesis\n"open,b\nc,d\ne, with a comma,f\n"g\ng",h\n"last,x\ny,z\n')
    )
    assert "line 2: a quote opens" in results[0]
    assert "line 4: the row has 3 cells and the header 2" in results[2]
    assert "line 7: a quote opens" in results[4]
    assert results[1::2] == [("c", "d"), ("g\ng", "h"), ("y", "z")]


@pytest.mark.parametrize("size_limit", [100, 1_000_000])
def test_read_pairs_fails_one_row_when_quote_is_unclosed(read_content, monkeypatch, size_limit):
    monkeypatch.setattr(delimited, "MAX_RECORD_CHARACTERS", size_limit)
    first, *others = get_texts(
        read_content('text,hypothesis\n"open,b\n' + "c,d\n" * 3000 + '"e\nf",g\n')
    )
    assert "line 2: a quote opens" in first
    assert others == [("c", "d")] * 3000 + [("e\nf", "g")]


@settings(derandomize=True)
@given(st.lists(st.text('a,"', min_size=1, max_size=6), max_size=8))
def test_quoted_rows_match_restarting_parser_when_quotes_are_random(contents):
    lines = ["x,y\n", *(f"{content}\n" for content in contents)]
    expected, index = [], 0
    while index < len(lines):
        reader = csv.reader(lines[index:], strict=True)
        try:
            expected.append((index + 1, next(reader)))
            index += reader.line_num
        except csv.Error:
            expected.append((index := index + 1, None))
    rows = delimited._parse_quoted_rows(enumerate(lines, 1), ",")
    assert [(number, None if error else cells) for number, cells, error in rows] == expected


@pytest.mark.parametrize(
    "content",
    [
        "satz\tfolge\nJa, nun, es regnet, leider.\tNass.\n",
        "Daten, Teil 1\nsatz;folge\nJa, nun, es regnet.;Nass.\nGut.;Schön.\n",
        "satz,folge\nJa, nun, es regnet.,Nass.\nGut.,Schön.\n",
    ],
)
def test_read_pairs_lists_header_when_columns_are_missing(read_content, content):
    with pytest.raises(InputError, match=r"column, only 'satz', 'folge'\."):
        read_content(content)


def test_read_pairs_suggests_no_meaning_when_label_is_unknown(read_content):
    [row] = read_content("text,hypothesis,label\na,b,\x1b[2Jcnt\n")
    assert r"the label '\x1b[2Jcnt' is not known" in row.error
    assert "\x1b" not in row.error
    assert "=neutral" not in row.error


def test_read_pairs_numbers_columns_without_header(read_content):
    [row] = read_content("Yes, it is;b;neutral\n", header=False)
    assert (row.pair.text, row.label) == ("Yes, it is", "neutral")
    rows = read_content(
        "7\ta\tb\n", header=False, id_column="1", text_column="2", hypothesis_column="3"
    )
    assert (rows[0].id, get_texts(rows)) == ("7", [("a", "b")])
    with pytest.raises(InputError, match="turn off the header option"):
        read_content("The cat sleeps.\tAn animal sleeps.\n")
    with pytest.raises(InputError, match="set delimiter"):
        read_content("a;b,c\n", header=False)


def test_read_pairs_handles_blank_and_duplicate_column_names(read_content):
    [row] = read_content(",text,hypothesis,note,note\n0,a,b,c,d\n")
    assert row.fields == {"column_1": "0", "note": "c", "note_5": "d"}
    with pytest.raises(InputError, match="line 1: more than one column is named 'text'"):
        read_content("text,Text,hypothesis\na,b,c\n")


def test_read_pairs_accepts_long_cell_up_to_limit(read_content, monkeypatch):
    text = "word\n" * 100_000
    assert get_texts(read_content(f'text,hypothesis\n"{text}",b\n')) == [(text, "b")]
    assert get_texts(read_content(f'text\thypothesis\n"{text}"\tb\n')) == [(text, "b")]
    monkeypatch.setattr(delimited, "MAX_RECORD_CHARACTERS", 1000)
    rows = read_content(f'text,hypothesis\n"{text[:2000]}",b\n')
    assert "The limit for a row is 1,000 characters" in rows[0].error


def test_write_records_escapes_formulas(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-x", " +cmd", "'=quoted", "-5", "'tis"]
    write_records(({"text": text, "hypothesis": "b"} for text in texts), path := tmp_path / "a.csv")
    with path.open() as file:
        cells = [row["text"] for row in csv.DictReader(file)]
    assert cells == [f"'{text}" for text in texts[:5]] + texts[5:]
    assert [row.pair.text for row in read_pairs(path)] == texts


def test_read_pairs_restores_field_size_limit_after_overlapping_reads(tmp_path):
    limit = csv.field_size_limit()
    long_text = "a" * (limit + 1)
    (path := tmp_path / "a.csv").write_text(f"text,hypothesis\na,b\n{long_text},b\n")
    first, second = (read_pairs(path, ReadOptions(gold=False)) for _ in range(2))
    assert next(first) == next(second)
    first.close()
    assert get_texts(second) == [(long_text, "b")]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    "text", ["'-ing'", "'+' adds.", "'@home' is a tag.", "'- Who's there?' she asked.", "''=a''"]
)
def test_read_pairs_keeps_opening_quotation_mark(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(f'text,hypothesis\n"{text}",b\n')
    assert [row.pair.text for row in read_pairs(path)] == [text]


@pytest.mark.parametrize("keeps_quotations", [True, False])
@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.text("'=-@ a1", min_size=1, max_size=6), min_size=1, max_size=20))
def test_write_records_escapes_formulas_reversibly(tmp_path_factory, keeps_quotations, texts):
    path = tmp_path_factory.mktemp("formulas") / "a.csv"
    write_records(({"text": text, "id": "x"} for text in texts), path)
    assert not any(line.startswith(("=", "@", "-a")) for line in path.read_text().splitlines())
    records = read_records(path, options=ReadOptions(keeps_quotations=keeps_quotations))
    assert [record.values["text"] for record in records] == texts
