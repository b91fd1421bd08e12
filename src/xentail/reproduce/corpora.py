"""The catalog of public corpora, with their local paths and downloads."""

import hashlib
import logging
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from xentail.errors import InputError, SetupError, validate_choice
from xentail.formats import Row, read_pairs, validate_rows
from xentail.resources import downloads
from xentail.resources.storage import get_cache_directory

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RemoteFile:
    """The URL and SHA-256 digest of a corpus file."""

    url: str
    sha256: str

    @property
    def name(self) -> str:
        """The file name in the URL."""
        return self.url.rpartition("/")[2]

    def matches_checksum(self, path: Path) -> bool:
        """Return whether the file at `path` has the expected SHA-256 digest."""
        return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


@dataclass(frozen=True)
class Corpus:
    """A catalog entry. Its files are stored in the subdirectory `name` of a data directory.

    Attributes:
        name: The catalog key.
        title: The display name.
        credit: The corpus's authors.
        files: The "dev" split, the "test" split and the license "terms", where available.
        license: The license. A corpus without one is never downloaded.
        page: The authors' web page, for a corpus without a license.
    """

    name: str
    title: str
    credit: str
    files: dict[str, RemoteFile]
    license: str | None = None
    page: str | None = None

    def get_path(self, data_directory: Path, split: str) -> Path:
        """Return the local path of the file for `split`."""
        return data_directory / self.name / self.files[split].name

    def read_split(self, data_directory: Path, split: str) -> list[Row]:
        """Read the labeled pairs of `split`."""
        return read_labeled_rows(self.get_path(data_directory, split))

    def is_downloaded(self, data_directory: Path) -> bool:
        """Return whether every split is in `data_directory`."""
        return all(
            self.get_path(data_directory, split).is_file()
            for split in self.files
            if split != "terms"
        )

    def get_download_hint(self, data_directory: Path) -> str:
        """Return instructions for obtaining the corpus."""
        if self.license:
            command = f"xentail reproduce download {self.name} --data {data_directory}"
            return f"{self.title}: run `{command}`"
        mirror_urls = "".join(f"\n    {file.url}" for file in self.files.values())
        return (
            f"{self.title} states no license, so xentail does not download it. Get it from "
            f"{self.page} and put it in {data_directory / self.name}, "
            f"named as in this public copy:{mirror_urls}"
        )

    def download_files(self, data_directory: Path) -> None:
        """Download the files that are missing from `data_directory`, and verify their checksums.

        Raises:
            SetupError: If the corpus has no license, or a download fails.
            InputError: If an existing file has a different checksum. It is not overwritten.
        """
        if not self.license:
            raise SetupError(self.get_download_hint(data_directory))
        for split, file in self.files.items():
            path = self.get_path(data_directory, split)
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                downloads.download_file(file.url, path, file.sha256)
            elif not file.matches_checksum(path):
                raise InputError(
                    f"{path} has an unexpected SHA-256 digest. Move it to allow the download"
                )
        logger.info(
            f"{self.title} is in {data_directory / self.name}. "
            f"Made by {self.credit}; {self.license}"
        )


def get_default_data_directory() -> Path:
    """Return the corpus directory in the cache."""
    return get_cache_directory() / "corpora"


def load_catalog() -> dict[str, Corpus]:
    """Return the corpora in `corpora.toml` by name."""
    entries = tomllib.loads(files(__package__).joinpath("corpora.toml").read_text("utf-8"))
    for entry in entries.values():
        entry["files"] = {split: RemoteFile(**file) for split, file in entry["files"].items()}
    return {name: Corpus(name, **entry) for name, entry in entries.items()}


def get_corpus(name: str) -> Corpus:
    """Return the catalog entry for `name`, or raise `InputError` if there is none."""
    catalog = load_catalog()
    validate_choice("the corpus", name, catalog)
    return catalog[name]


def require_corpora(data_directory: Path, *names: str) -> None:
    """Raise a `SetupError` that lists each missing corpus in `names` with its download hint."""
    if missing_corpora := [
        corpus for corpus in map(get_corpus, names) if not corpus.is_downloaded(data_directory)
    ]:
        hints = "".join(
            f"\n  {corpus.get_download_hint(data_directory)}" for corpus in missing_corpora
        )
        raise SetupError(f"{data_directory} lacks these corpora:{hints}")


def read_labeled_rows(path: Path) -> list[Row]:
    """Read a pair file, and raise `InputError` if it is empty or a pair has no gold label."""
    if not (rows := validate_rows(read_pairs(path))):
        raise InputError(f"{path} has no pairs")
    if unlabeled_row := next((row for row in rows if not row.label), None):
        raise InputError(f"{unlabeled_row.location}: the pair has no gold label")
    return rows
