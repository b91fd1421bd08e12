"""The datasets of the baseline engines, from an existing installation or a download."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib.util import find_spec
from itertools import product
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from xentail.errors import SetupError
from xentail.resources.downloads import download_file, extract_archive
from xentail.resources.extras import require_extra
from xentail.resources.storage import ensure_directory_built, get_cache_directory

NLTK_CORPORA_URL = "https://raw.githubusercontent.com/nltk/nltk_data/gh-pages/packages/corpora"
SPACY_MODELS_URL = "https://github.com/explosion/spacy-models/releases/download"


@dataclass(frozen=True)
class Dataset:
    """A corpus or model that a baseline engine reads.

    Attributes:
        name: Its NLTK corpus name or Python package name.
        title: Its name in messages.
        marker_file: The name of a file that identifies its directory.
        url: The archive to download.
        sha256: The archive's digest, or None if the publisher does not version it.
        member_pattern: A glob pattern for the archive members to extract.
    """

    name: str
    title: str
    marker_file: str
    url: str
    sha256: str | None = None
    member_pattern: str = "*"

    def find_directory(self) -> Path | None:
        """Return the directory of an installed copy, or None."""
        search_paths = [
            self._cache_path,
            *_get_package_directories(self.name),
            *_get_nltk_directories(self.name),
        ]
        for search_path in search_paths:
            for marker_path in search_path.rglob(self.marker_file):
                return marker_path.parent
        # NLTK's downloader leaves some corpora zipped.
        archives = (directory.with_suffix(".zip") for directory in _get_nltk_directories(self.name))
        archive = next(filter(os.path.isfile, archives), None)
        return self._install_archive(lambda download_directory: archive) if archive else None

    def require_directory(self) -> Path:
        """Return the directory of an installed copy, or raise `SetupError`."""
        if directory := self.find_directory():
            return directory
        raise SetupError(f"{self.title} is not installed. Run: xentail setup --papers")

    def ensure_downloaded(self) -> Path:
        """Return the dataset's directory, downloading the dataset if it is not installed."""
        name = PurePosixPath(self.url).name
        return self.find_directory() or self._install_archive(
            lambda download_directory: download_file(
                self.url, download_directory / name, self.sha256
            )
        )

    @property
    def _cache_path(self) -> Path:
        return get_cache_directory() / "papers" / self.name

    def _install_archive(self, get_archive: Callable[[Path], Path]) -> Path:
        def extract_files(output_directory: Path) -> None:
            with TemporaryDirectory(dir=output_directory) as download_directory:
                archive = get_archive(Path(download_directory))
                extract_archive(
                    archive, output_directory, lambda name: fnmatch(name, self.member_pattern)
                )
            if not any(output_directory.rglob(self.marker_file)):
                raise SetupError(
                    f"{archive.name} is not {self.title}: it has no {self.marker_file}"
                )

        for marker_path in ensure_directory_built(self._cache_path, extract_files).rglob(
            self.marker_file
        ):
            return marker_path.parent
        raise SetupError(
            f"{self._cache_path} is corrupt. Delete it, and run: xentail setup --papers"
        )


WORDNET = Dataset(
    "wordnet",
    "WordNet 3.0",
    "data.noun",
    "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
    "658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8",
)
INFORMATION_CONTENT = Dataset(
    "wordnet_ic",
    "WordNet's information content",
    "ic-brown.dat",
    f"{NLTK_CORPORA_URL}/wordnet_ic.zip",
    member_pattern="*ic-brown.dat",
)
FIRST_NAMES = Dataset(
    "names", "the list of first names", "female.txt", f"{NLTK_CORPORA_URL}/names.zip"
)
SPACY_MODEL = Dataset(
    "en_core_web_sm",
    "spaCy's English model",
    "config.cfg",
    f"{SPACY_MODELS_URL}/en_core_web_sm-3.8.0/en_core_web_sm-3.8.0-py3-none-any.whl",
    "1932429db727d4bff3deed6b34cfc05df17794f4a52eeb26cf8928f7c1a0fb85",
)
DATASETS = (WORDNET, INFORMATION_CONTENT, FIRST_NAMES, SPACY_MODEL)


def require_papers_extra() -> None:
    """Raise `SetupError` unless the packages of the "papers" extra are installed."""
    require_extra("papers", "spacy", "scipy", "sklearn", "Bio", "arff")


def _get_package_directories(name: str) -> list[Path]:
    spec = find_spec(name)
    if spec and spec.origin:  # without an origin, it is only a namespace package
        return list(map(Path, spec.submodule_search_locations or ()))
    return []


def _get_nltk_directories(name: str) -> list[Path]:
    """Return the directories in which NLTK searches for the corpus `name`."""
    configured_roots = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    prefixes = product((sys.prefix, "/usr", "/usr/local"), ("", "share", "lib"))
    parents = [Path.home(), *(Path(*parts) for parts in prefixes)]
    if application_data := os.environ.get("APPDATA"):
        parents.append(Path(application_data))
    roots = [*map(Path, configured_roots), *(parent / "nltk_data" for parent in parents)]
    return [root / "corpora" / name for root in roots]
