from hypothesis import given
from hypothesis import strategies as st

from tests.fakes import FakeSentenceEncoder
from xentail.documents.comparison.grouping import GroupingSide, group_sentences

CLAUSES = ["ferry leaves pier", "tickets cost less", "dogs stay outside", "cafe serves soup"]


def create_side(texts, block_ids=None):
    return GroupingSide(FakeSentenceEncoder().encode(texts), block_ids or [0] * len(texts))


def test_group_sentences_joins_four_parts_of_split_sentence():
    groups = group_sentences(create_side([" ".join(CLAUSES)]), create_side(CLAUSES), {0: 1})
    assert groups == [(range(1), range(4))]


def test_group_sentences_joins_two_to_two_when_boundary_moves():
    a = create_side([f"{CLAUSES[0]} {CLAUSES[1]}", CLAUSES[2]])
    b = create_side([CLAUSES[0], f"{CLAUSES[1]} {CLAUSES[2]}"])
    assert group_sentences(a, b, {0: 0, 1: 1}) == [(range(2), range(2))]


def test_group_sentences_excludes_added_sentence_and_other_block():
    assert not group_sentences(create_side(CLAUSES[:1]), create_side(CLAUSES[:2]), {0: 0})
    merged = create_side([" ".join(CLAUSES[:2])])
    assert not group_sentences(merged, create_side(CLAUSES[:2], [0, 1]), {0: 0})


@given(st.permutations(range(4)))
def test_group_sentences_follows_moved_blocks(order):
    parts = [[f"{word}{n} {word}{n}x" for word in ("left", "right")] for n in range(4)]
    a = create_side([" ".join(pair) for pair in parts], list(range(4)))
    b = create_side([part for n in order for part in parts[n]], [n for n in order for _ in "ab"])
    anchors = {n: 2 * order.index(n) for n in range(4)}
    expected = [(range(i, i + 1), range(j, j + 2)) for i, j in anchors.items()]
    assert group_sentences(a, b, anchors) == expected
