"""A backend for Marian, M2M100, NLLB and T5 checkpoints."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import override

from xentail.errors import SetupError
from xentail.resources.hub import create_build_name
from xentail.resources.storage import ensure_directory_built, get_cache_directory
from xentail.translation.backends.neural import (
    BUILD_VERSION,
    NeuralBackend,
    NeuralModel,
    require_runtime,
)
from xentail.translation.protocol import BackendOptions


class HuggingFaceBackend(NeuralBackend):
    """Runs a checkpoint from the Hugging Face Hub or a local directory, converted on first use."""

    def __init__(self, options: BackendOptions) -> None:
        require_runtime(options.runtime_config)
        model = options.model
        self.name = f"hub:{model}"
        self._checkpoint = str(Path(model).expanduser()) if model.startswith("~") else model
        self._runtime_config = options.runtime_config

    @override
    def get_signature(self) -> str:
        return f"{self.name}@{self._model.metadata.revision}.{BUILD_VERSION}"

    @override
    def supports(self, source: str, target: str) -> bool:
        return self._model.metadata.supports(source, target)

    @override
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str]:
        return self._model.translate(sentences, source, target)

    @cached_property
    def _model(self) -> NeuralModel:
        name = create_build_name(self._checkpoint, BUILD_VERSION)
        revision = name.rpartition("-")[2] if Path(self._checkpoint).is_dir() else None

        def build_model(directory: Path) -> None:
            from xentail.translation.conversion import convert_checkpoint

            convert_checkpoint(self._checkpoint, directory, revision)

        directory = ensure_directory_built(
            get_cache_directory() / "translators" / f"hub-{name}", build_model
        )
        model = NeuralModel(directory, self._runtime_config)
        metadata = model.metadata
        if (
            metadata.family == "marian"
            and metadata.source is None
            and metadata.source_group is None
        ):
            raise SetupError(
                f"The model in {directory} does not record its source languages. "
                "Delete that directory, and the model will be built again."
            )
        return model
