"""Tests that `diff` treats a line with an exact copy in the other version as moved."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import create_fake_judge
from xentail import diff
from xentail.documents import Document

FERRY = "Our ferry leaves from the north pier at noon."
DOGS = "Dogs must stay outside on deck with their owners."
SOUP = "The cafe serves hot soup all day."
OPEN, CLOSED = (f"The harbor gate is {word}open on Sunday." for word in ("", "not "))
SMALL, LARGE = (f"The spare tank on the lower deck holds {size} liters." for size in (40, 90))
LINES = [FERRY, DOGS, SOUP, OPEN, CLOSED, SMALL, LARGE, "Deck 1", "Deck 2"]
SEPARATORS = ["\n\n", "\n- "]


def list_findings(a_lines, b_lines, separator="\n\n"):
    a, b = (
        Document.from_text(separator + separator.join(lines), kind="markdown")
        for lines in (a_lines, b_lines)
    )
    return [
        (finding.kind, *(span.text for span in finding.sides.values()))
        for finding in diff(a, b, judge=create_fake_judge()).findings
    ]


@pytest.mark.parametrize("separator", [*SEPARATORS, "\n"])
@pytest.mark.parametrize("lines_between", [[], [SOUP]])
@pytest.mark.parametrize(("first", "second"), [(OPEN, CLOSED), (SMALL, LARGE)])
def test_diff_reports_nothing_for_swapped_similar_lines(first, second, lines_between, separator):
    a = [FERRY, first, *lines_between, second, DOGS]
    b = [FERRY, second, *lines_between, first, DOGS]
    assert list_findings(a, b, separator) == []


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(LINES), min_size=2), st.sampled_from(SEPARATORS), st.data())
def test_diff_reports_nothing_for_permutation_with_repeated_lines(lines, separator, data):
    assert list_findings(lines, data.draw(st.permutations(lines)), separator) == []


def test_diff_reports_only_edited_line_next_to_swapped_lines():
    edited = DOGS.replace("must", "must not")
    a, b = [FERRY, SMALL, LARGE, DOGS], [FERRY, LARGE, SMALL, edited]
    assert list_findings(a, b) == [("conflict", DOGS, edited)]


def test_diff_reports_edited_occurrence_of_repeated_line():
    a, b = [FERRY, SMALL, DOGS, SMALL, SOUP], [FERRY, LARGE, DOGS, SMALL, SOUP]
    assert list_findings(a, b) == [("conflict", SMALL, LARGE)]


def test_diff_reports_short_sentences_swapped_between_lines():
    a, b = [f"{FERRY} Gate 1.", f"{SOUP} Gate 2."], [f"{FERRY} Gate 2.", f"{SOUP} Gate 1."]
    assert list_findings(a, b) == [
        ("conflict", "Gate 1.", "Gate 2."),
        ("conflict", "Gate 2.", "Gate 1."),
    ]
