"""Translation caches: an in-memory LRU cache and an SQLite cache on disk."""

import hashlib
import logging
import os
import shutil
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cachetools import LRUCache

from xentail.errors import InputError
from xentail.resources.storage import get_cache_directory
from xentail.translation.protocol import CutOff

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
DEFAULT_DISK_MEGABYTES = 256
MAX_MEMORY_CHARACTERS = 4_000_000
LOCK_TIMEOUT_SECONDS = 30

# The text is read as bytes, so that invalid UTF-8 fails the checksum of one entry only.
_SELECT_ENTRY = "SELECT CAST(text AS BLOB), cut_off, checksum FROM translations WHERE key = ?"

type FlaggedTranslation = tuple[str, tuple[str, ...]]
"""A translation and its quality flags."""


def compute_cache_key(model: str, source: str, target: str, sentence: str) -> bytes:
    """Return a digest, so that the cache stores no source text. Its inputs must not change."""
    return hashlib.sha256(ascii((model, source, target, sentence)).encode()).digest()[:16]


def get_translation_cache_directory() -> Path:
    """Return the directory of the disk cache."""
    return get_cache_directory() / "translation-cache"


def clear_cache() -> None:
    """Delete the disk cache."""
    if get_translation_cache_directory().exists():
        shutil.rmtree(get_translation_cache_directory())


class MemoryCache:
    """A thread-safe LRU cache, bounded by `MAX_MEMORY_CHARACTERS`."""

    def __init__(self) -> None:
        # An entry costs about 200 bytes besides its text.
        self._entries: LRUCache[bytes, FlaggedTranslation] = LRUCache(
            MAX_MEMORY_CHARACTERS, getsizeof=lambda entry: len(entry[0]) + 200
        )
        self._lock = threading.Lock()

    def get_entries(self, keys: Iterable[bytes]) -> dict[bytes, FlaggedTranslation]:
        """Return the cached entries among `keys`."""
        with self._lock:
            return {key: self._entries[key] for key in keys if key in self._entries}

    def put_entries(self, entries: Mapping[bytes, FlaggedTranslation]) -> None:
        """Store `entries`, evicting the least recently used entries if necessary."""
        with self._lock, suppress(ValueError):  # raised for an entry larger than the cache
            self._entries.update(entries)


class DiskCache:
    """An SQLite cache shared between processes. An error logs one warning and disables it.

    Each entry has a checksum, because SQLite does not detect corrupt bytes inside a value. Flags
    are computed on reading, so that they follow the checks of the running version. The exception
    is the `cut_off` column, which is set only in entries written by 0.4.0.

    Args:
        path: The database file. The default is that of the translation cache.
        name: The cache's name in warnings.
    """

    def __init__(self, path: Path | None = None, name: str = "translation cache") -> None:
        self.path = path or get_translation_cache_directory() / f"v{FORMAT_VERSION}.sqlite"
        self._name = name
        megabytes = os.environ.get("XENTAIL_CACHE_MB") or str(DEFAULT_DISK_MEGABYTES)
        if not megabytes.isdecimal() or not int(megabytes):
            raise InputError(f"XENTAIL_CACHE_MB must be a positive integer, not {megabytes!r}")
        self._max_bytes = int(megabytes) * 1_000_000
        self._is_disabled = False

    def get_entries(self, keys: Iterable[bytes]) -> dict[bytes, str]:
        """Return the cached translations of `keys`, omitting entries that fail their checksum."""
        translations: dict[bytes, str] = {}
        corrupt_count = 0
        with self._suppress_cache_errors():
            if not self._is_disabled and self.path.exists():
                with self._open_transaction("DEFERRED") as database:
                    for key in keys:
                        for data, cut_off, checksum in database.execute(_SELECT_ENTRY, (key,)):
                            if checksum != _compute_checksum(key, data, cut_off):
                                corrupt_count += 1
                            else:
                                translations[key] = (CutOff if cut_off else str)(data.decode())
        if corrupt_count:
            logger.warning(
                "The %s %s is corrupt: the checksum does not match for %d of its entries. "
                "Computing them again.",
                self._name,
                self.path,
                corrupt_count,
            )
        return translations

    def put_entries(self, entries: Mapping[bytes, str]) -> None:
        """Store complete translations, replacing any entries with the same keys."""
        rows = [
            (key, text, 0, _compute_checksum(key, text.encode(), 0))
            for key, text in entries.items()
        ]
        with self._suppress_cache_errors():
            if rows and not self._is_disabled:
                with self._open_transaction("IMMEDIATE") as database:
                    database.executemany(
                        "INSERT OR REPLACE INTO translations VALUES (?, ?, ?, ?)", rows
                    )
                    self._evict_oldest_entries(database)

    def _evict_oldest_entries(self, database: sqlite3.Connection) -> None:
        size_query = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        while database.execute(size_query).fetchone()[0] > self._max_bytes:
            database.execute(
                "DELETE FROM translations WHERE rowid <= "
                "(SELECT min(rowid) + (max(rowid) - min(rowid)) / 10 FROM translations)"
            )

    @contextmanager
    def _open_transaction(self, transaction_type: str) -> Iterator[sqlite3.Connection]:
        """Open a new connection, which is cheap and safe across threads and forks."""
        if not self.path.exists():
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
        with (
            closing(sqlite3.connect(self.path, timeout=LOCK_TIMEOUT_SECONDS)) as database,
            database,
        ):
            database.executescript(
                "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS translations"
                " (key BLOB PRIMARY KEY, text TEXT NOT NULL, cut_off INTEGER NOT NULL,"
                " checksum INTEGER);"
            )
            if not _has_checksums(database):
                _add_checksums(database)
            database.execute(f"BEGIN {transaction_type}")
            yield database

    @contextmanager
    def _suppress_cache_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:  # SQLite may quote corrupt bytes
            self._is_disabled = True
            logger.warning(
                "Continuing without the %s %s: %s. If the file is corrupt, delete it.",
                self._name,
                self.path,
                getattr(error, "strerror", None) or error,
            )


def _compute_checksum(key: object, data: object, cut_off: object) -> int:
    """Return the CRC-32 of an entry's columns, which can have any type in a corrupt file."""
    return zlib.crc32(repr((key, data, cut_off)).encode())


def _has_checksums(database: sqlite3.Connection) -> bool:
    query = "SELECT 1 FROM pragma_table_info('translations') WHERE name = 'checksum'"
    return database.execute(query).fetchone() is not None


def _add_checksums(database: sqlite3.Connection) -> None:
    """Add the `checksum` column to a table written by 0.4.0, in one transaction."""
    database.create_function("compute_checksum", 3, _compute_checksum)
    with database:
        database.execute("BEGIN IMMEDIATE")
        if not _has_checksums(database):  # another process may have held the lock first
            database.execute("ALTER TABLE translations ADD COLUMN checksum INTEGER")
            database.execute(
                "UPDATE translations"
                " SET checksum = compute_checksum(key, CAST(text AS BLOB), cut_off)"
            )
