"""The progress bar of long operations."""

from threading import RLock
from typing import Any

from tqdm import tqdm


class ProgressBar(tqdm):
    """A tqdm bar that by default is shown only on a terminal, and is erased when it closes."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"disable": None, "leave": False, **options})


# tqdm's default lock is a multiprocessing lock. It starts Python's resource tracker, which warns of
# a leaked semaphore if this process is killed. This replaces the lock of the subclass only.
ProgressBar.set_lock(RLock())
