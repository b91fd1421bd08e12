"""Groups token sequences into batches, and packs a batch into the graph's inputs."""

from collections.abc import Sequence

import numpy as np

# Attention is padded to whole vector registers. A sequence's arithmetic is then bit-identical in
# any batch, which matters because int8 rounding amplifies the smallest difference.
LENGTH_MULTIPLE = 16
# OpenVINO generates code for each new token count, so token counts are rounded up too.
TOKEN_MULTIPLE = 8
_MASKED_SCORE = -1e4


def plan_batches(lengths: Sequence[int], token_count: int, worker_count: int) -> list[np.ndarray]:
    """Group sequences of similar length into batches of equal size.

    Args:
        lengths: The length of each sequence.
        token_count: The approximate number of tokens in a batch.
        worker_count: The number of threads. Unless the input is small, the number of batches is
            a multiple of it.

    Returns:
        For each batch, its indices into `lengths`.
    """
    order = np.argsort(lengths, kind="stable")[::-1]
    sorted_lengths = np.asarray(lengths)[order]
    total_length = int(sorted_lengths.sum())
    batch_count = -(-total_length // token_count)
    if len(lengths) >= worker_count and 4 * total_length > token_count:
        batch_count += -batch_count % worker_count
    batch_indices = (sorted_lengths.cumsum() - sorted_lengths / 2) * batch_count // total_length
    return np.split(order, np.flatnonzero(np.diff(batch_indices)) + 1)


def pack_inputs(batch: Sequence[np.ndarray], embeddings: np.ndarray) -> dict[str, np.ndarray]:
    """Concatenate a batch's tokens, and index them for padded attention.

    Args:
        batch: Each sequence as row indices into `embeddings`.
        embeddings: The word embeddings that the batch uses.

    Returns:
        The graph's inputs. `token_indices` has the token in each cell of the padded grid, and
        `cell_indices` is its inverse. The last token may be repeated, in the outputs too.
    """
    lengths = np.array([len(sequence) for sequence in batch])
    mask = np.arange(lengths.max() + -lengths.max() % LENGTH_MULTIPLE) < lengths[:, None]
    padding = 0, -lengths.sum() % TOKEN_MULTIPLE
    return {
        "embeddings": embeddings[np.pad(np.concatenate(batch), padding, "edge")][None],
        "token_indices": mask.cumsum().reshape(mask.shape) - 1,
        "cell_indices": np.pad(np.flatnonzero(mask), padding, "edge"),
        "attention_bias": np.where(mask, 0, _MASKED_SCORE).astype(np.float32),
    }


def unpack_token_rows(
    rows: np.ndarray, batch: np.ndarray, sequences: Sequence[Sequence[int]]
) -> dict[int, np.ndarray]:
    """Split a packed output's `rows` by sequence, without the padding at their end.

    Args:
        rows: A row for each token of the batch.
        batch: The batch's indices into `sequences`, which are the keys of the result.
        sequences: The token sequences of all batches.
    """
    ends = np.cumsum([len(sequences[index]) for index in batch])
    return dict(zip(batch.tolist(), np.split(rows, ends)[:-1], strict=True))
