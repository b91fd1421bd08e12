"""The OPUS-MT backend, which uses the University of Helsinki's original releases."""

import csv
import logging
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import override
from urllib.parse import urlsplit

from xentail.errors import SetupError
from xentail.resources.extras import require_extra
from xentail.resources.storage import ensure_directory_built, get_cache_directory
from xentail.translation.backends.neural import (
    BUILD_VERSION,
    DEFAULT_BEAM_SIZE,
    SOURCE_TOKENIZER_FILE,
    TARGET_TOKENIZER_FILE,
    WEIGHTS_DIRECTORY,
    ModelMetadata,
    NeuralBackend,
    NeuralModel,
)
from xentail.translation.protocol import BackendOptions

logger = logging.getLogger(__name__)

ATTRIBUTION = (
    "OPUS-MT is by the Language Technology Research Group of the University of Helsinki "
    "(Tiedemann and Thottingal, 2020), under CC BY 4.0."
)


@dataclass(frozen=True)
class OpusRelease:
    """A catalog entry. `readme_url` is the OPUS-MT page that links to the archive at `url`."""

    source: str
    target: str
    url: str
    readme_url: str

    @property
    def name(self) -> str:
        """The build name, which is part of cache keys."""
        return f"{self.source}-{self.target}-{Path(self.url).stem}.{BUILD_VERSION}"

    @property
    def directory(self) -> Path:
        """The directory of the converted model."""
        return get_cache_directory() / "translators" / self.name


@cache
def load_catalog() -> dict[tuple[str, str], OpusRelease]:
    """Return the releases in `opus.tsv` by `(source, target)`."""
    lines = (
        files("xentail.translation.backends").joinpath("opus.tsv").read_text("utf-8").splitlines()
    )
    rows = csv.DictReader(lines, delimiter="\t")
    return {(row["source"], row["target"]): OpusRelease(**row) for row in rows}


class OpusBackend(NeuralBackend):
    """Runs the models that `install_release` has installed. Never downloads a model."""

    name = "opus"

    def __init__(self, options: BackendOptions) -> None:
        self._models = {
            pair: NeuralModel(release.directory, options.runtime_config)
            for pair, release in load_catalog().items()
        }

    @override
    def list_language_pairs(self) -> list[tuple[str, str]]:
        return [pair for pair in self._models if self.supports(*pair)]

    @override
    def supports(self, source: str, target: str) -> bool:
        model = self._models.get((source, target))
        return model is not None and os.path.isdir(model.directory)  # noqa: PTH112  (never raises)

    @override
    def get_install_hint(self, source: str, target: str) -> str:
        if (source, target) not in self._models:
            return "For more languages, set translator to hub:MODEL or a remote service."
        return f"Run `xentail setup {source if target == 'en' else f'{source}-{target}'}`."

    @override
    def get_signature(self) -> str:
        return ",".join(self.get_model_id(*pair) for pair in self.list_language_pairs())

    @override
    def get_model_id(self, source: str, target: str) -> str:
        # The default adds no suffix, so that models built by 0.4.0 keep their cache keys.
        beam_size = self._models[source, target].metadata.beam_size
        suffix = "" if beam_size == DEFAULT_BEAM_SIZE else f"-beam{beam_size}"
        return f"opus@{load_catalog()[source, target].name}{suffix}"

    @override
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str]:
        return self._models[source, target].translate(sentences, source, target)


def install_release(release: OpusRelease) -> None:
    """Download and convert `release` if it is not installed. `XENTAIL_OPUS_URL` sets a mirror.

    Raises:
        SetupError: If the download fails or the archive is not a complete release.
    """

    def build_model(directory: Path) -> None:
        from xentail.resources.downloads import download_file, extract_archive

        require_extra("neural", "ctranslate2")
        url = release.url
        if mirror_url := os.environ.get("XENTAIL_OPUS_URL"):
            url = mirror_url.rstrip("/") + urlsplit(url).path
        logger.info("Downloading %s", url)
        archive = download_file(url, directory / Path(url).name)
        release_directory = extract_archive(archive, directory / "release")
        archive.unlink()
        metadata = _convert_release(release, release_directory, directory)
        shutil.rmtree(release_directory)
        metadata.write_files(directory)
        logger.info(ATTRIBUTION)

    ensure_directory_built(release.directory, build_model)


def _convert_release(
    release: OpusRelease, release_directory: Path, directory: Path
) -> ModelMetadata:
    from zipfile import BadZipFile

    from ctranslate2.converters import OpusMTConverter
    from yaml import YAMLError, safe_load

    try:
        OpusMTConverter(str(release_directory)).convert(
            str(directory / WEIGHTS_DIRECTORY), quantization="int8"
        )
        decoder_settings = safe_load((release_directory / "decoder.yml").read_bytes())
        beam_size = int(decoder_settings.get("beam-size", DEFAULT_BEAM_SIZE))
        for name in SOURCE_TOKENIZER_FILE, TARGET_TOKENIZER_FILE:
            (release_directory / name).rename(directory / name)
    except (FileNotFoundError, KeyError, ValueError, TypeError, BadZipFile, YAMLError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(f"{release.url} is not a complete OPUS-MT release: {cause}") from error
    for name in "LICENSE", "README.md":
        if (release_directory / name).exists():
            (release_directory / name).rename(directory / name)
    return ModelMetadata(
        "marian", release.name, release.source, release.target, adds_end=True, beam_size=beam_size
    )
