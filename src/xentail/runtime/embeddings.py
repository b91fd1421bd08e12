"""The word embedding table, which is most of a model and therefore stays on disk."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh32_intdigest

from xentail.runtime.memory_map import MappedFile

# The kernel may map megabytes around each accessed row, so pages are released this often.
_ROW_BATCH_SIZE = 32
_CHECKSUM_SUFFIX = ".checksums.npy"


def write_embeddings(path: Path, table: np.ndarray) -> None:
    """Save the embedding `table` at `path`, with a checksum for each row beside it."""
    np.save(path, table)
    np.save(path.with_suffix(_CHECKSUM_SUFFIX), _compute_row_checksums(table))


class EmbeddingTable:
    """The memory-mapped table that `write_embeddings` saved at `path`."""

    def __init__(self, path: Path) -> None:
        header = np.load(path, mmap_mode="r")
        self.hidden_size: int = header.shape[1]
        self._checksums = np.load(path.with_suffix(_CHECKSUM_SUFFIX))
        self._file = MappedFile(path)
        self._table = self._file.data[header.offset :].view(header.dtype).reshape(header.shape)

    def gather_rows(
        self, sequences: Sequence[Sequence[int]]
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Return the distinct rows that `sequences` use, and each sequence as indices into them.

        Raises:
            ValueError: If a row is corrupt.
        """
        token_ids, row_indices = np.unique(np.concatenate(sequences), return_inverse=True)
        rows = np.empty((len(token_ids), self.hidden_size), np.float32)
        for start in range(0, len(token_ids), _ROW_BATCH_SIZE):
            batch = slice(start, start + _ROW_BATCH_SIZE)
            rows[batch] = stored_rows = self._table[token_ids[batch]]
            if (_compute_row_checksums(stored_rows) != self._checksums[token_ids[batch]]).any():
                raise ValueError("an embedding does not match its checksum")
            self._file.release_pages()
        return rows, np.split(row_indices, np.cumsum(list(map(len, sequences[:-1])), dtype=int))


def _compute_row_checksums(rows: np.ndarray) -> np.ndarray:
    return np.fromiter(map(xxh32_intdigest, rows), np.uint32, len(rows))
