import pytest

from xentail.documents.comparison.alignment import align_sentences
from xentail.verification import split_into_chunks

FERRY = "Our ferry leaves from the north pier at noon."
TICKETS = "Tickets cost less during winter months for residents."
DOGS = "Dogs must stay outside on deck with their owners."


def align_texts(judge, a, b):
    chunks = [split_into_chunks(" ".join(sentences), "en") for sentences in (a, b)]
    return align_sentences(*judge.verifier.index_sources(chunks))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ([FERRY, TICKETS, DOGS], [DOGS, FERRY, TICKETS], [1, 2, 0]),
        ([FERRY, TICKETS, DOGS], [FERRY, DOGS], [0, None, 1]),
        ([FERRY, DOGS, TICKETS, DOGS], [FERRY, DOGS, TICKETS, DOGS], [0, 1, 2, 3]),
        ([FERRY, "Prices.", TICKETS], [FERRY, "Fares.", TICKETS], [0, 1, 2]),
    ],
    ids=["moved", "omitted", "repeated", "short-between-neighbors"],
)
def test_align_sentences_matches_one_to_one(judge, a, b, expected):
    alignments, _ = align_texts(judge, a, b)
    assert [alignment.aligned_index for alignment in alignments] == expected


def test_align_sentences_retrieves_both_parts_of_split_sentence(judge):
    (alignment,), _ = align_texts(judge, [f"{FERRY[:-1]}, and {TICKETS.lower()}"], [FERRY, TICKETS])
    assert sorted(alignment.retrieval.sentence_indices) == [0, 1]


def test_align_sentences_prefers_corresponding_block(judge):
    early, late = (
        f"Our harbor gate closes {word} during cold winter weekends." for word in ("early", "late")
    )
    soup = "The cafe serves hot soup all day."
    a = [FERRY, early, TICKETS, DOGS, late, soup]
    b = [late.replace("Our", "The"), TICKETS, FERRY, early.replace("Our", "The"), DOGS, soup]
    chunks = [split_into_chunks(" ".join(sentences), "en") for sentences in (a, b)]
    block_ids = [[0, 0, 0, 1, 1, 1]] * 2
    alignments, _ = align_sentences(*judge.verifier.index_sources(chunks), block_ids)
    assert [alignment.aligned_index for alignment in alignments] == [2, 0, 1, 4, 3, 5]


def test_align_sentences_gives_unaligned_sentence_context_of_block(judge):
    alignments, _ = align_texts(judge, [FERRY, "Bring coins.", TICKETS], [FERRY, TICKETS, DOGS])
    assert alignments[1].aligned_index is None and {0, 1} <= {*alignments[1].matched_indices}


@pytest.mark.parametrize(("b_block_ids", "expected"), [([0, 0, 0], range(2)), ([0, 1, 2], None)])
def test_align_sentences_extends_match_with_unaligned_neighbor_of_block(
    judge, b_block_ids, expected
):
    texts = f"{FERRY} {TICKETS}", f"{FERRY} Bring coins. {TICKETS}"
    sources = judge.verifier.index_sources([split_into_chunks(text, "en") for text in texts])
    alignments, _ = align_sentences(*sources, [[0, 0], b_block_ids])
    assert alignments[0].extended_match == expected
