"""Expands the arguments of `diff` into pairs of files, and reads them."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from xentail.documents.comparison.changed_files import list_unchanged_files
from xentail.documents.comparison.file_pairing import (
    COMPARED_EXTENSIONS,
    find_common_directory,
    make_absolute,
    pair_files,
)
from xentail.documents.directories import scan_directory
from xentail.documents.inputs import DocumentLike, is_directory, load_document
from xentail.documents.skipped import SkippedSpan
from xentail.errors import InputError
from xentail.formats.documents import Document
from xentail.formats.encoding import MemoryFile, get_display_name
from xentail.formats.localization import (
    TranslationUnit,
    is_bilingual_file,
    is_paired_format,
    read_bilingual_file,
    read_file_pair,
)
from xentail.formats.localization.lines import pair_by_line, read_lines
from xentail.formats.localization.registry import BILINGUAL_READERS


class InputPair(NamedTuple):
    """Versions A and B, which are the same path for a bilingual file.

    Attributes:
        a: The first version.
        b: The second version.
        root: The directory that the paths in finding ids are relative to.
    """

    a: DocumentLike
    b: DocumentLike
    root: Path | None

    @property
    def file_paths(self) -> list[Path]:
        """The versions that are files."""
        return [Path(value) for value in (self.a, self.b) if isinstance(value, os.PathLike)]


class LoadedPair(NamedTuple):
    """Two documents or a list of units, with their display names and their paths in finding ids."""

    content: tuple[Document, Document] | list[TranslationUnit]
    names: tuple[str, str]
    paths: tuple[str, str]


def pair_versions(
    a: DocumentLike, targets: Sequence[DocumentLike]
) -> tuple[list[InputPair], list[SkippedSpan]]:
    """Return the pairs of `a` with each of `targets`, and the files of directories in no pair."""
    pairs = [pair for b in targets for pair in _pair_inputs(a, b)]
    skip_reasons = {}
    if is_directory(a):
        # Next to a site's pages, JSON and YAML files are configuration.
        data_pairs = [pair for pair in pairs if is_paired_format(*pair.file_paths)]
        if 2 * len(data_pairs) <= len(pairs):
            skip_reasons = {path: "data_file" for pair in data_pairs for path in pair.file_paths}
            pairs = [pair for pair in pairs if not is_paired_format(*pair.file_paths)]
        if len(targets) > 1:  # The versions of a page are adjacent, so its embeddings are reused.
            pairs.sort(key=lambda pair: pair.file_paths[:1])
    paired_paths = {make_absolute(path) for pair in pairs for path in pair.file_paths}
    skipped: list[SkippedSpan] = []
    for directory in filter(is_directory, (a, *targets)):
        paths, skipped_entries = scan_directory(Path(directory), COMPARED_EXTENSIONS)
        skipped += skipped_entries + [
            SkippedSpan.from_path(path, skip_reasons.get(path, "other_translation"))
            for path in paths
            if make_absolute(path) not in paired_paths
        ]
    return pairs, list(dict.fromkeys(skipped))  # One directory may contain another.


def list_bilingual_files(
    inputs: Sequence[DocumentLike],
) -> tuple[list[InputPair], list[SkippedSpan]]:
    """Return a pair for each bilingual file among or under `inputs`, and the other files."""
    pairs, skipped = [], []
    for value in inputs:
        if isinstance(value, MemoryFile) and is_bilingual_file(value):
            pairs.append(InputPair(value, value, None))
            continue
        paths = [Path(value)] if isinstance(value, os.PathLike) else []
        if is_directory(value):
            paths, skipped_entries = scan_directory(Path(value), BILINGUAL_READERS)
            skipped += skipped_entries
        if not paths or not is_bilingual_file(paths[0]):
            raise InputError(
                "a single input must be a PO, XLIFF or TMX file, or a directory of them. "
                "For any other format, specify both versions"
            )
        # Catalogs of different languages often share a name, so ids need more of the path.
        is_local = make_absolute(paths[0]).is_relative_to(Path.cwd())
        root = Path.cwd() if is_local else find_common_directory([value])
        pairs += [InputPair(path, path, root) for path in paths]
    return pairs, skipped


def select_changed_pairs(
    pairs: Sequence[InputPair], revision: str
) -> tuple[list[InputPair], list[SkippedSpan]]:
    """Return the pairs in which a file has changed since the Git `revision`, and the other files.

    A pair that lacks one of its files is always selected.
    """
    list_unchanged = cache(lambda directory: list_unchanged_files(directory, revision))

    def has_changed(path: Path) -> bool:
        resolved_path = path.resolve()
        repositories = (parent for parent in resolved_path.parents if (parent / ".git").exists())
        return resolved_path not in list_unchanged(next(repositories, resolved_path.parent))

    changed_pairs, unchanged_paths = [], []
    for pair in pairs:
        if len(pair.file_paths) < 2 or any(map(has_changed, pair.file_paths)):
            changed_pairs.append(pair)
        else:
            unchanged_paths.append(pair.file_paths[1])
    return changed_pairs, [SkippedSpan.from_path(path, "unchanged") for path in unchanged_paths]


def load_pair(pair: InputPair, aligned: bool, encoding: str | None) -> LoadedPair:
    """Read `pair` with the reader for its format, or line by line if `aligned` is true."""
    values = pair.a, pair.b
    files = [
        value if isinstance(value, MemoryFile) else Path(value)
        for value in values
        if isinstance(value, os.PathLike | MemoryFile)
    ]
    content: tuple[Document, Document] | list[TranslationUnit]
    if any(map(is_bilingual_file, files)):
        if pair.a != pair.b or aligned:
            raise InputError("a PO, XLIFF or TMX file has both languages, so specify it alone")
        content = read_bilingual_file(files[0], encoding)
    elif len(files) == 2 and (aligned or is_paired_format(*files)):
        content = read_file_pair(files[0], files[1], aligned=aligned, encoding=encoding)
    else:
        content = load_document(pair.a, "a", encoding), load_document(pair.b, "b", encoding)
        if aligned and all(document.text for document in content):
            line_files = [
                read_lines(value if isinstance(value, str) else document.text, document.name)
                for value, document in zip(values, content, strict=True)
            ]
            content = list(pair_by_line(*line_files))
    a_name, b_name = map(_get_name, values, "ab", strict=True)
    paths = (
        _get_relative_path(pair.root, pair.a, a_name),
        _get_relative_path(pair.root, pair.b, b_name),
    )
    if isinstance(pair.a, MemoryFile) and pair.a is not pair.b and a_name == b_name:
        paths = f"a/{a_name}", f"b/{b_name}"  # Equal paths would denote one bilingual file.
    return LoadedPair(content, (a_name, b_name), paths)


def _pair_inputs(a: DocumentLike, b: DocumentLike) -> Iterator[InputPair]:
    if is_directory(a) != is_directory(b):
        raise InputError("a and b must be two documents or two directories, not one of each")
    root = find_common_directory((a, b))
    if not (is_directory(a) and is_directory(b)):
        yield InputPair(a, b, root)
        return
    empty_document = Document(name="")
    for original, translation in pair_files(Path(a), Path(b)):
        target: DocumentLike = translation or empty_document
        if translation and not translation.exists(follow_symlinks=False):
            # A relative name, because it is part of the finding's id.
            target = Document(name=translation.relative_to(b).as_posix())
        yield InputPair(original or empty_document, target, root)


def _get_name(value: DocumentLike, default: str) -> str:
    if isinstance(value, os.PathLike):
        return get_display_name(Path(value))
    return value.name if isinstance(value, Document | MemoryFile) else default


def _get_relative_path(root: Path | None, value: DocumentLike, name: str) -> str:
    """Return the path of a regular file relative to `root`, and otherwise `name`."""
    if root and isinstance(value, os.PathLike) and Path(value).is_file():
        return make_absolute(value).relative_to(root).as_posix()
    return name
