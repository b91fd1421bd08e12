"""The registry of translation backends.

To add a translator, write a `Backend` subclass whose constructor takes `BackendOptions`, and add
its entry to `BACKEND_SPECS`.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal

from xentail.errors import InputError
from xentail.resources.hardware import RuntimeConfig
from xentail.translation.backends.adapter import TranslatorAdapter
from xentail.translation.protocol import Backend, BackendOptions, Translator


@dataclass(frozen=True)
class BackendSpec:
    """A registry entry.

    Attributes:
        name: The value of the `translator` option.
        import_path: The class, as `module:Class` relative to this package. Imported on first use.
        model_argument: Whether the name takes a model after a colon, as in `hub:MODEL`.
        is_automatic: Whether `auto` tries the backend, in registry order. Ignored if `is_remote`.
        is_remote: Whether the backend sends text over the network.
        is_rule_based: Whether the backend is rule-based. Engines trust its output less.
        pivot_language: The preferred intermediate language where there is no direct pair.
    """

    name: str
    import_path: str
    model_argument: Literal["unused", "optional", "required"] = "unused"
    is_automatic: bool = False
    is_remote: bool = False
    is_rule_based: bool = False
    pivot_language: str | None = None

    def create_backend(self, options: BackendOptions) -> Backend:
        """Import and instantiate the backend class."""
        backend = resolve_name(f"xentail.translation.backends.{self.import_path}")(options)
        backend.is_remote = self.is_remote
        return backend


BACKEND_SPECS = {
    spec.name: spec
    for spec in (
        BackendSpec("opus", "opus:OpusBackend", is_automatic=True),
        BackendSpec(
            "apertium",
            "apertium.backend:ApertiumBackend",
            is_automatic=True,
            is_rule_based=True,
            pivot_language="es",  # Spanish has the most mature pairs
        ),
        BackendSpec("hub", "huggingface:HuggingFaceBackend", model_argument="required"),
        BackendSpec("microsoft", "microsoft:MicrosoftBackend", is_remote=True),
        BackendSpec("google", "google:GoogleBackend", is_remote=True),
        BackendSpec("deepl", "deepl:DeepLBackend", is_remote=True),
        BackendSpec("chat", "chat:ChatBackend", model_argument="optional", is_remote=True),
    )
}


def create_backends(translator: str | Translator, runtime_config: RuntimeConfig) -> list[Backend]:
    """Return the backends for the `translator` option, in order of preference.

    Args:
        translator: `auto`, `none`, a registered name, a model directory or a `Translator`.
        runtime_config: The device and thread count for neural backends.

    Raises:
        InputError: If `translator` is none of these.
    """
    if not isinstance(translator, str):
        return [translator if isinstance(translator, Backend) else TranslatorAdapter(translator)]
    name, _, model = translator.partition(":")
    name = name.strip().lower()
    if name == "none" and not model:
        return []
    if name == "auto" and not model:
        options = BackendOptions(runtime_config=runtime_config, is_automatic=True)
        return [
            spec.create_backend(options)
            for spec in BACKEND_SPECS.values()
            if spec.is_automatic and not spec.is_remote
        ]
    spec = BACKEND_SPECS.get(name)
    if spec and spec.model_argument != ("unused" if model else "required"):
        return [spec.create_backend(BackendOptions(model, runtime_config))]
    if translator and Path(translator).is_dir():
        return [BACKEND_SPECS["hub"].create_backend(BackendOptions(translator, runtime_config))]
    names = ", ".join(
        f"{spec.name}:MODEL" if spec.model_argument == "required" else spec.name
        for spec in BACKEND_SPECS.values()
    )
    raise InputError(
        f"translator must be auto, none, {names} or a model directory, not {translator!r}"
    )


def is_rule_based_translator(translator_name: str) -> bool:
    """Return whether `translator_name` starts with the name of a rule-based backend."""
    return any(
        spec.is_rule_based and translator_name.startswith(spec.name)
        for spec in BACKEND_SPECS.values()
    )


def get_pivot_language(translator_name: str) -> str | None:
    """Return the preferred pivot language of a registered translator, if it has one."""
    spec = BACKEND_SPECS.get(translator_name)
    return spec.pivot_language if spec else None
