"""Limits resident memory: large files are memory-mapped, and freed memory is released."""

import ctypes
import mmap
import sys
from pathlib import Path

import numpy as np


def trim_heap() -> None:
    """Return freed memory to the system. glibc otherwise reserves it for the freeing thread."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class MappedFile:
    """A memory-mapped file, whose content is the byte array `data`."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        self.data = np.frombuffer(self._mapping, np.uint8)

    def release_pages(self) -> None:
        """Release the resident pages. They are read again on the next access."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._mapping.madvise(mmap.MADV_DONTNEED)
