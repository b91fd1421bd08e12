from hypothesis import given
from hypothesis import strategies as st

from xentail.text.spans import create_span, merge_spans, project_spans


def find_span(text, words, score=0.9):
    return create_span(text, text.index(words), text.index(words) + len(words), score)


def test_merge_spans_joins_adjacent_words_only():
    text = "a big red bus and a van"
    spans = [find_span(text, "van"), find_span(text, " red", 0.6), find_span(text, "big", 0.7)]
    assert merge_spans(spans, text) == (find_span(text, "big red", 0.7), find_span(text, "van"))


def test_project_spans_skips_inserted_citation():
    source, target = "It opened in 1978 in Bern.", "It opened [2] in\n1978 in Bern."
    assert project_spans([find_span(source, "1978")], source, target) == (
        find_span(target, "1978"),
    )


@given(st.text("ab 猫", max_size=20), st.text("ab 猫", max_size=20), st.data())
def test_project_spans_returns_offsets_into_target(source, target, data):
    start, end = sorted(data.draw(st.integers(0, len(source))) for _ in range(2))
    for span in project_spans([create_span(source, start, end, 1)], source, target):
        assert target[span.start : span.end] == span.text
