"""Windows, batches and packing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from xentail.runtime.batching import pack_inputs, plan_batches
from xentail.runtime.embeddings import EmbeddingTable, write_embeddings
from xentail.runtime.windows import SPECIAL_TOKEN_COUNT, select_decisive_row, split_pair

LENGTHS = st.lists(st.integers(3, 512), min_size=1, max_size=60)


@given(st.integers(0, 300), st.integers(0, 300), st.integers(16, 128))
def test_split_pair_covers_all_token_pairs(premise, hypothesis, window):
    groups = split_pair(list(range(premise)), list(range(hypothesis)), window)
    assert {token for group in groups for token in group[0][1]} == set(range(hypothesis))
    for group in groups:
        assert {token for part, _ in group for token in part} == set(range(premise))
        assert all(
            len(part) + len(part_of_hypothesis) + SPECIAL_TOKEN_COUNT <= window
            for part, part_of_hypothesis in group
        )
    if premise + hypothesis + SPECIAL_TOKEN_COUNT <= window:
        assert list(map(len, groups)) == [1]


def test_select_decisive_row_takes_least_entailed_window():
    rows = np.log([[0.1, 0.8, 0.1], [0.9, 0.05, 0.05], [0.2, 0.7, 0.1], [0.05, 0.05, 0.9]])
    assert select_decisive_row(rows, [range(2)]) == 1
    assert select_decisive_row(rows, [range(2), range(2, 4)]) == 3


@given(LENGTHS, st.integers(1, 8))
def test_plan_batches_partitions_into_bounded_batches(lengths, workers):
    batches = plan_batches(lengths, 512, workers)
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(0 < sum(lengths[i] for i in batch) <= 2 * 512 for batch in batches)


@given(LENGTHS)
def test_pack_inputs_indices_are_inverses(lengths):
    inputs = pack_inputs([[0] * length for length in lengths], np.zeros((1, 2)))
    tokens = inputs["token_indices"].ravel()[inputs["cell_indices"]].tolist()
    assert tokens == [min(n, sum(lengths) - 1) for n in range(inputs["embeddings"].shape[1])]
    assert (inputs["attention_bias"] == 0).sum(axis=1).tolist() == lengths


def test_plan_batches_keeps_small_input_together():
    assert len(plan_batches([20, 30], 512, 2)) == 1
    assert len(plan_batches([90, 100], 512, 2)) == 2


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("lengths", [[500], [3, 200, 1, 90]])
def test_gather_rows_matches_table(tmp_path, dtype, lengths):
    generator = np.random.default_rng(0)
    table = generator.normal(size=(300, 7)).astype(dtype)
    sequences = [generator.integers(300, size=length).tolist() for length in lengths]
    write_embeddings(tmp_path / "table.npy", table)
    rows, row_indices = EmbeddingTable(tmp_path / "table.npy").gather_rows(sequences)
    for sequence, indices in zip(sequences, row_indices, strict=True):
        assert np.array_equal(rows[indices], table[sequence])
