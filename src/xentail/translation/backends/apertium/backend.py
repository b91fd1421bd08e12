"""The Apertium backend. A mode file defines the command pipeline of one language pair."""

import hashlib
import os
import re
import shlex
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from queue import LifoQueue
from typing import override

from xentail.errors import InputError, SetupError, TranslationError
from xentail.text.languages import normalize_language
from xentail.translation.backends.apertium.pipeline import Pipeline
from xentail.translation.backends.registry import get_pivot_language
from xentail.translation.protocol import Backend, BackendOptions

# Per language pair, so that one thread's short text does not wait for another's long text.
MAX_PIPELINES = 3

# For install hints only. Every installed language pair is used.
DEBIAN_PACKAGES = {
    "es": "apertium-eng-spa",
    "it": "apertium-eng-spa apertium-spa-ita cg3",
    "ca": "apertium-eng-cat",
    "gl": "apertium-en-gl",
    "pt": "apertium-eng-spa apertium-es-pt",
    "fr": "apertium-eng-spa apertium-fr-es",
}
_PROGRAM_PACKAGES = {
    "cg-proc": "cg3",
    "lrx-proc": "apertium-lex-tools",
    "lsx-proc": "apertium-separable",
    "rtx-proc": "apertium-recursive",
    "apertium-anaphora": "apertium-anaphora",
    "hfst-proc": "hfst",
    "lt-proc": "lttoolbox",
}
_RESERVED_CHARACTER = re.compile(r"[][\\/@<>^${}]")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_MARKUP = re.compile(r"\\(.)|\.\[\]|[][]")


class ApertiumBackend(Backend):
    """Rule-based translation, through a pivot language where there is no direct pair."""

    name = "apertium"
    target_variants = ("pt-PT", "pt-BR")  # The default mode, es-pt, writes European Portuguese.
    batch_size = 4096

    def __init__(self, options: BackendOptions) -> None:
        # In strict mode, a missing dependency raises. Otherwise the pair is unsupported.
        self._is_strict = not options.is_automatic
        self._pipeline_pools: dict[tuple[str, str], LifoQueue[Pipeline]] = {}
        self._setup_errors: dict[tuple[str, str], str | None] = {}
        self._lock = threading.Lock()

    @override
    def list_language_pairs(self) -> list[tuple[str, str]]:
        languages = sorted({language for pair in self._modes for language in pair} - {"en"})
        pairs = [pair for language in languages for pair in ((language, "en"), ("en", language))]
        return [pair for pair in pairs if self.supports(*pair)]

    @override
    def supports(self, source: str, target: str) -> bool:
        if not self._find_modes(source, target):
            return False
        return self._is_strict or not self._find_setup_error(source, target)

    @override
    def get_install_hint(self, source: str, target: str) -> str:
        if error_message := self._find_setup_error(source, target):
            return error_message
        packages = DEBIAN_PACKAGES.get(target if source == "en" else source)
        if packages and "en" in (source, target):
            return f"For Apertium on Debian or Ubuntu, run `sudo apt-get install {packages}`."
        return super().get_install_hint(source, target) if self._is_strict else ""

    @override
    def get_signature(self) -> str:
        return f"apertium@{_compute_fingerprint(*self._modes.values())}"

    @override
    def get_model_id(self, source: str, target: str) -> str:
        return f"apertium@{_compute_fingerprint(*self._find_modes(source, target))}"

    @override
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str]:
        # As in Apertium's own text format, `.[]` marks the sentence end for transfer rules.
        # The index after it verifies that each output belongs to its input.
        inputs = [
            f"{_escape_text(text)}.[][{index}]".encode() for index, text in enumerate(sentences)
        ]
        translations = []
        with self._acquire_pipeline(source, target) as pipeline:
            for index, output in enumerate(pipeline.process_sentences(inputs)):
                text, marker, suffix = output.decode(errors="replace").rpartition(f"[{index}]")
                if not marker:
                    pipeline.stop_processes()
                    raise TranslationError("Apertium's output lacks the sentence end marker")
                translations.append(" ".join(_MARKUP.sub(r"\1", text + suffix).split()))
        return translations

    @contextmanager
    def _acquire_pipeline(self, source: str, target: str) -> Iterator[Pipeline]:
        """Borrow the most recently used pipeline, so that others start only under contention."""
        with self._lock:
            if (source, target) not in self._pipeline_pools:
                if error_message := self._find_setup_error(source, target):
                    raise SetupError(error_message)
                commands = [
                    command
                    for mode in self._find_modes(source, target)
                    for command in _read_commands(mode)
                ]
                self._pipeline_pools[source, target] = LifoQueue()
                for _ in range(MAX_PIPELINES):
                    self._pipeline_pools[source, target].put(Pipeline(commands))
        pipeline = self._pipeline_pools[source, target].get()
        try:
            yield pipeline
        finally:
            self._pipeline_pools[source, target].put(pipeline)

    @cached_property
    def _modes(self) -> dict[tuple[str, str], Path]:
        modes = {}
        # Longer names come last, so that eng-spa overrides the older en-es.
        for mode in sorted(get_modes_directory().glob("*.mode"), key=lambda path: len(path.name)):
            if match := re.fullmatch(r"([a-z]{2,3})-([a-z]{2,3})", mode.stem):
                try:
                    modes[normalize_language(match[1]), normalize_language(match[2])] = mode
                except InputError:
                    continue  # modes such as spa-ocr are not translations
        return dict(sorted(modes.items()))

    def _find_setup_error(self, source: str, target: str) -> str | None:
        if (source, target) not in self._setup_errors:
            error_messages = map(_find_missing_dependency, self._find_modes(source, target))
            self._setup_errors[source, target] = next(filter(None, error_messages), None)
        return self._setup_errors[source, target]

    def _find_modes(self, source: str, target: str) -> list[Path]:
        language, _, region = target.partition("-")
        if region:  # A variant has its own last mode, such as es-pt_BR, unless it is the default.
            *pivot_modes, mode = self._find_modes(source, language)
            variant_mode = mode.with_stem(f"{mode.stem}_{region}")
            return [*pivot_modes, variant_mode if variant_mode.exists() else mode]
        modes = self._modes
        if (source, target) in modes:
            return [modes[source, target]]
        pivots = [
            pivot
            for mode_source, pivot in modes
            if mode_source == source and (pivot, target) in modes
        ]
        preferred = get_pivot_language(self.name)
        pivot = min(pivots, key=lambda language: (language != preferred, language), default=None)
        return [modes[source, pivot], modes[pivot, target]] if pivot else []


def get_modes_directory() -> Path:
    """Return the directory of the installed mode files. `APERTIUM_DATADIR` overrides its parent."""
    if data_directory := os.environ.get("APERTIUM_DATADIR"):
        return Path(data_directory, "modes")
    program = Path(shutil.which("apertium") or "/usr/bin/apertium")
    return program.resolve().parent.parent / "share/apertium/modes"


def _read_commands(mode: Path) -> list[list[str]]:
    """Return the commands of `mode`, as `apertium -z -u` would run them."""
    words = ["-n" if word == "$1" else word for word in shlex.split(mode.read_text("utf-8"))]
    groups = groupby((word for word in words if word != "$2"), lambda word: word == "|")
    commands = [list(group) for is_pipe, group in groups if not is_pipe]
    return [[program, "-z", *arguments] for program, *arguments in commands]


def list_data_files(mode: Path) -> list[Path]:
    """Return the dictionaries, rules and models that the commands of `mode` read."""
    return [
        Path(word) for stage in _read_commands(mode) for word in stage[1:] if word.startswith("/")
    ]


def _find_missing_dependency(mode: Path) -> str | None:
    """Return an error message for a missing program or file, which `apertium` ignores."""
    for program, *_ in _read_commands(mode):
        if not shutil.which(program):
            package = _PROGRAM_PACKAGES.get(program, "apertium")
            return (
                f"Apertium's {mode.stem} needs the program {program}, which is missing. "
                f"On Debian or Ubuntu, run `sudo apt-get install {package}`."
            )
    for path in list_data_files(mode):
        if not path.exists():
            return f"Apertium's {mode.stem} needs {path}, which is missing. Install it again."
    return None


@cache
def _compute_fingerprint(*modes: Path) -> str:
    """Hash the data files' names and sizes, because language pairs declare no version."""
    files = [path for mode in modes for path in list_data_files(mode) if path.exists()]
    sizes = [(path.name, path.stat().st_size) for path in files]
    return hashlib.sha256(repr(sizes).encode()).hexdigest()[:8]


def _escape_text(text: str) -> str:
    # Outside brackets, a tilde is a directive for the post-generator.
    return _RESERVED_CHARACTER.sub(r"\\\g<0>", _CONTROL_CHARACTER.sub(" ", text)).replace(
        "~", "[~]"
    )
