"""Int8 inference of converted translation models with CTranslate2."""

import ctypes
import json
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from xentail.errors import InputError, SetupError
from xentail.resources.extras import require_extra
from xentail.resources.hardware import RuntimeConfig
from xentail.resources.integrity import CHECKSUM_FILE, verify_checksums, write_checksums
from xentail.text.languages import get_language_name, normalize_language
from xentail.translation.protocol import Backend, CutOff

# Increment when conversion or decoding changes. It is part of each model directory's name.
BUILD_VERSION = 1

WEIGHTS_DIRECTORY = "weights"
METADATA_FILE = "card.json"
DEFAULT_BEAM_SIZE = 2
SOURCE_TOKENIZER_FILE, TARGET_TOKENIZER_FILE = "source.spm", "target.spm"
MAX_BATCH_TOKENS = 2048
MAX_OUTPUT_TOKENS = 1024

_EOS_TOKEN, _UNK_TOKEN = "</s>", "<unk>"
# OPUS-MT's preprocessing replaces these. SentencePiece normalization covers other punctuation.
_MARIAN_PUNCTUATION = str.maketrans("、”“《》「」’∶━〈〉【】", ',""""""\':-<>[]') | {
    ord("。"): ". "
}


@dataclass(frozen=True)
class ModelMetadata:
    """The architecture and language settings of a converted model.

    The attribute names are the keys of `METADATA_FILE` in installed models.

    Attributes:
        family: `marian`, `m2m_100` or `t5`.
        revision: The checkpoint revision or release name.
        source: The source language, if the model has only one.
        target: The target language, if the model has only one.
        language_tokens: The special token that selects each language.
        prompts: The T5 task prefix for each `source-target` pair.
        adds_end: Whether CTranslate2 appends the end-of-sequence token to the source.
        source_group: The source languages of a multilingual Marian model. An empty list allows
            any language. None in a model built by 0.4.0, which did not record groups.
        beam_size: The beam size for decoding.
    """

    family: str
    revision: str
    source: str | None = None
    target: str | None = None
    language_tokens: dict[str, str] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)
    adds_end: bool = False
    source_group: list[str] | None = None
    beam_size: int = DEFAULT_BEAM_SIZE

    def write_files(self, directory: Path) -> None:
        """Write the metadata and the checksums, as the last step of a build."""
        (directory / METADATA_FILE).write_text(json.dumps(asdict(self)))
        write_checksums(directory)

    def supports(self, source: str, target: str) -> bool:
        """Return whether the model translates from `source` into `target`."""
        if self.family == "m2m_100":
            return {source, target} <= self.language_tokens.keys()
        if self.source not in (None, source):
            return False
        if self.source_group and source not in self.source_group:
            return False
        if self.target:
            return self.target == target
        return target in self.language_tokens or not self.language_tokens


def parse_language_code(name: object) -> str | None:
    """Return the ISO 639 code for `name`, or None for a language group such as ROMANCE."""
    with suppress(InputError):
        return normalize_language(str(name))
    return None


def require_runtime(runtime_config: RuntimeConfig) -> None:
    """Check that CTranslate2 can run on the configured device.

    Raises:
        SetupError: If the `neural` extra, the GPU or cuBLAS is missing.
    """
    require_extra("neural", "ctranslate2")
    if runtime_config.device == "cuda":
        import ctranslate2

        if not ctranslate2.get_cuda_device_count():
            raise SetupError(
                "device 'cuda' needs an NVIDIA GPU and its driver, and the translator found none. "
                "Set device to 'cpu'"
            )
        if sys.platform == "linux":
            _load_cublas()


def _load_cublas() -> None:
    """Preload cuBLAS 12, because pip installs it outside the dynamic loader's search path."""
    library_directories = [Path(entry, "nvidia/cublas/lib") for entry in sys.path]
    for name in "libcublasLt.so.12", "libcublas.so.12":
        path = next(
            (directory / name for directory in library_directories if (directory / name).exists()),
            name,
        )
        try:
            ctypes.CDLL(str(path))
        except OSError as error:
            raise SetupError(
                f"translating on a GPU needs {name}. In xentail's source directory, "
                'run: pip install ".[gpu]"'
            ) from error


class NeuralBackend(Backend):
    """Base class of the CTranslate2 backends."""

    def create_batches(self, sentences: Sequence[str]) -> Iterable[Sequence[str]]:
        """Batch sentences of similar length, to minimize padding."""
        return super().create_batches(sorted(sentences, key=len, reverse=True))


class NeuralModel:
    """A converted model in `directory`, loaded on the first `translate` call."""

    def __init__(self, directory: Path, runtime_config: RuntimeConfig) -> None:
        self.directory = directory
        self._runtime_config = runtime_config
        self._lock = threading.Lock()

    @cached_property
    def metadata(self) -> ModelMetadata:
        """The contents of `METADATA_FILE`."""
        self._verify_files([METADATA_FILE])
        try:
            return ModelMetadata(**json.loads((self.directory / METADATA_FILE).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise self._create_corruption_error(error) from error

    def translate(self, sentences: Sequence[str], source: str, target: str) -> list[str]:
        """Return one translation for each sentence: `CutOff` if incomplete, "" if unencodable."""
        with self._lock:
            translator, source_tokenizer, target_tokenizer = self._components
        source_prefix, target_prefix = self._get_prefix_tokens(source, target)
        if self.metadata.family == "marian":
            sentences = [sentence.translate(_MARIAN_PUNCTUATION) for sentence in sentences]
        pieces = source_tokenizer.encode(list(sentences), out_type=str, num_threads=1)
        # Models hallucinate on an out-of-vocabulary script, so such sentences are skipped.
        encodable_indices = [
            index
            for index, sentence_pieces in enumerate(pieces)
            if _is_encodable(source_tokenizer, sentence_pieces)
        ]
        translations = [""] * len(sentences)
        if not encodable_indices:
            return translations
        length_limits = [
            min(3 * len(pieces[index]) + 16, MAX_OUTPUT_TOKENS) for index in encodable_indices
        ]
        source_suffix = [] if self.metadata.adds_end else [_EOS_TOKEN]
        try:
            results = translator.translate_batch(
                [source_prefix + pieces[index] + source_suffix for index in encodable_indices],
                target_prefix=[target_prefix] * len(encodable_indices) if target_prefix else None,
                beam_size=1 if self.metadata.family == "t5" else self.metadata.beam_size,
                disable_unk=self.metadata.family == "marian",  # as Marian's own decoder does
                batch_type="tokens",
                max_batch_size=MAX_BATCH_TOKENS
                * (16 if self._runtime_config.device == "cuda" else 1),
                max_input_length=0,
                max_decoding_length=max(length_limits) + len(target_prefix),
                return_end_token=True,
            )
        except RuntimeError as error:
            raise SetupError(
                f"the translator failed on {self._runtime_config.device}: {error}"
            ) from error
        for index, length_limit, result in zip(
            encodable_indices, length_limits, results, strict=True
        ):
            tokens = result.hypotheses[0][len(target_prefix) :][:length_limit]
            content_tokens = [
                token for token in tokens if token not in (_EOS_TOKEN, _UNK_TOKEN, "<pad>")
            ]
            text = (
                target_tokenizer.decode_pieces(content_tokens).replace("▁", " ")
                if content_tokens
                else ""
            )
            # An unknown token stands for characters that are missing from the text.
            is_complete = tokens[-1:] == [_EOS_TOKEN] and _UNK_TOKEN not in tokens
            translations[index] = text if is_complete else CutOff(text)
        return translations

    def _get_prefix_tokens(self, source: str, target: str) -> tuple[list[str], list[str]]:
        """Return the tokens to prepend to the source, and the decoder's forced prefix."""
        metadata, tokens = self.metadata, self.metadata.language_tokens
        if metadata.family == "m2m_100":
            return [tokens[source]], [tokens[target]]
        if metadata.family == "marian":
            return [tokens[target]] if target in tokens else [], []
        default_prompt = (
            f"Translate from {get_language_name(source)} to {get_language_name(target)}:"
        )
        prompt = tokens.get(target) or metadata.prompts.get(f"{source}-{target}", default_prompt)
        return self._components[1].encode(prompt, out_type=str), []

    @cached_property
    def _components(self) -> tuple[Any, Any, Any]:
        runtime_config = self._runtime_config
        require_runtime(runtime_config)
        import ctranslate2
        from sentencepiece import SentencePieceProcessor

        self._verify_files()
        try:
            source_tokenizer, target_tokenizer = (
                SentencePieceProcessor(model_proto=(self.directory / name).read_bytes())
                for name in (SOURCE_TOKENIZER_FILE, TARGET_TOKENIZER_FILE)
            )
            # One batch per thread is faster than all threads on one batch.
            translator = ctranslate2.Translator(
                str(self.directory / WEIGHTS_DIRECTORY),
                runtime_config.device,
                inter_threads=runtime_config.threads if runtime_config.device == "cpu" else 1,
                intra_threads=1,
            )
        except (OSError, RuntimeError, ValueError) as error:
            if "CUDA" in str(error):
                raise SetupError(f"the translator cannot use the GPU: {error}") from error
            raise self._create_corruption_error(error) from error
        return translator, source_tokenizer, target_tokenizer

    def _verify_files(self, names: Sequence[str] | None = None) -> None:
        """Verify the checksums of `names`, or of all files.

        A model built by 0.4.0 has no checksums, so they are recorded on its first use.
        """
        if (self.directory / CHECKSUM_FILE).exists():
            verify_checksums(self.directory, names)
        else:
            with suppress(OSError):  # models also run from a read-only directory
                write_checksums(self.directory)

    def _create_corruption_error(self, error: Exception) -> SetupError:
        cause = str(error).partition("\n")[0]
        return SetupError(f"{self.directory} is corrupt ({cause}). Delete it, and install it again")


def _is_encodable(source_tokenizer: Any, pieces: list[str]) -> bool:
    unknown_length = sum(
        len(piece) for piece in pieces if source_tokenizer[piece] == source_tokenizer.unk_id()
    )
    return 3 * unknown_length < sum(map(len, pieces))
