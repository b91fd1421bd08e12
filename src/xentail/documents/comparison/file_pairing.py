"""Pairs the files of two directories that are language versions of the same page."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from xentail.documents.comparison.locales import parse_locale
from xentail.documents.directories import list_documents
from xentail.errors import InputError
from xentail.formats.documents import KINDS_BY_EXTENSION
from xentail.formats.localization.registry import PAIRED_FORMATS
from xentail.text.composition import compose_text

logger = logging.getLogger(__name__)

COMPARED_EXTENSIONS = frozenset([*KINDS_BY_EXTENSION, *PAIRED_FORMATS])

type PathPair = tuple[Path | None, Path | None]


def pair_files(a: Path, b: Path) -> list[PathPair]:
    """Pair files by path, ignoring extensions and language suffixes, as in `index.es.md`.

    Args:
        a: The directory of the first versions.
        b: The directory of the second versions. One directory may contain the other. If they are
            the same, originals are paired with the files that have a language suffix.

    Returns:
        The pairs, with None for a missing file. Within a single directory, a page that lacks one
        of the languages is paired with a nonexistent path.

    Raises:
        InputError: If a directory has no document to compare.
    """
    a_pages, b_pages = _group_files_by_page(a, b), _group_files_by_page(b, a)
    if a.resolve() == b.resolve() and b_pages:
        for page, paths in b_pages.items():
            originals = [path for path in paths if _get_suffix_language(path) is None]
            a_pages[page] = originals or [
                path for path in paths if _get_suffix_language(path) == "en"
            ]
            b_pages[page] = [path for path in paths if path not in a_pages[page]]
        if not (any(a_pages.values()) and any(b_pages.values())):
            raise InputError(
                f"{a} is compared with itself, which needs names such as index.md and "
                "index.es.md. If each language has a directory, compare two of those. If it has "
                "one file, list those files, the original first"
            )
        _add_missing_translations([paths for page, paths in b_pages.items() if a_pages[page]])
    for directory, pages in (a, a_pages), (b, b_pages):
        if not any(pages.values()):
            raise InputError(f"{directory} has no document to compare")
    pairs: list[PathPair] = []
    for page in sorted({*a_pages, *b_pages}):
        pairs += _pair_page_files(a_pages[page], b_pages[page])
    return pairs


def _pair_page_files(a_paths: list[Path], b_paths: list[Path]) -> list[PathPair]:
    """Pair files of the same name, and then each remaining file with the other side's original."""
    pairs: list[PathPair] = [(a, b) for a in a_paths for b in b_paths if a.name == b.name]
    remaining_a = [path for path in a_paths if all(path != a for a, _ in pairs)]
    remaining_b = [path for path in b_paths if all(path != b for _, b in pairs)]
    pairs += [(_select_original(remaining_a or a_paths), path) for path in remaining_b]
    unpaired_a = [path for path in remaining_a if all(path != a for a, _ in pairs)]
    return pairs + [(path, _select_original(b_paths)) for path in unpaired_a]


def make_absolute(path: os.PathLike[str]) -> Path:
    """Return the normalized absolute path. Symbolic links keep the name that the user gave."""
    return Path(os.path.normpath(Path(path).absolute()))


def find_common_directory(inputs: Iterable[object]) -> Path | None:
    """Return the deepest directory that contains every file and directory among `inputs`.

    Texts and pipes are ignored. The result is None if nothing remains, or for different drives.
    """
    paths = [make_absolute(value) for value in inputs if isinstance(value, os.PathLike)]
    directories = [
        path if path.is_dir() else path.parent for path in paths if path.is_dir() or path.is_file()
    ]
    if len({directory.anchor for directory in directories}) != 1:
        return None
    return Path(os.path.commonpath(directories))


def _group_files_by_page(directory: Path, other: Path) -> defaultdict[str, list[Path]]:
    """Group the documents of `directory` by relative path, without language or extension."""
    root, other_root = directory.resolve(), other.resolve()
    contains_other = other_root != root and other_root.is_relative_to(root)
    pages: defaultdict[str, list[Path]] = defaultdict(list)
    for path in list_documents(directory, COMPARED_EXTENSIONS):
        relative = path.relative_to(directory)
        if contains_other and (root / relative).is_relative_to(other_root):
            continue
        page = relative.with_suffix("")
        if _get_suffix_language(path):
            page = page.with_suffix("")
        pages[compose_text(str(page)).casefold()].append(path)
    if other_root.parent == root and parse_locale(other_root.name):
        _drop_other_translations(pages, directory, other)
    return pages


def _add_missing_translations(translations: list[list[Path]]) -> None:
    """Add `guide.fr.md` to a page that has only `guide.es.md`, if another page has French."""
    suffixes = {_get_suffix_language(path): Path(path.stem).suffix for path in chain(*translations)}
    suffixes.pop(None, None)
    for paths in translations:
        languages = set(map(_get_suffix_language, paths))
        if paths and None not in languages:
            stem = Path(paths[0].stem).stem
            paths += [
                paths[0].with_stem(stem + suffix)
                for language, suffix in suffixes.items()
                if language not in languages
            ]


def _drop_other_translations(pages: dict[str, list[Path]], directory: Path, other: Path) -> None:
    """Remove `docs/fr` from `pages` when `docs` is compared with `docs/es`.

    `docs/it` or `docs/os` may be a topic, so most of a sibling's pages must also exist in `docs`.
    """
    for sibling in sorted(directory.iterdir()):
        if not parse_locale(sibling.name) or (other / sibling.name).exists():
            continue
        prefix = f"{sibling.name.casefold()}{os.sep}"
        sibling_pages = [page for page in pages if page.startswith(prefix)]
        if 2 * sum(page.removeprefix(prefix) in pages for page in sibling_pages) > len(
            sibling_pages
        ):
            logger.info("%s is excluded because it appears to be another translation", sibling)
            for page in sibling_pages:
                del pages[page]


def _select_original(paths: list[Path]) -> Path | None:
    return min(paths, key=lambda path: _get_suffix_language(path) or "", default=None)


def _get_suffix_language(path: Path) -> str | None:
    return parse_locale(Path(path.stem).suffix[1:])
