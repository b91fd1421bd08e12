"""The adapter from a user-defined `Translator` to `Backend`."""

from collections.abc import Sequence
from typing import override

from xentail.errors import InputError
from xentail.translation.protocol import Backend, Translator


class TranslatorAdapter(Backend):
    """Wraps a `Translator`, supplying defaults for its optional members."""

    def __init__(self, translator: Translator) -> None:
        if not isinstance(translator, Translator):
            raise InputError(
                "translator must be a name, or an object with the method "
                f"translate(sentences, source, target), not {type(translator).__name__}"
            )
        self._translator = translator
        self.name = str(getattr(translator, "name", type(translator).__name__))
        self.is_remote = getattr(translator, "is_remote", False) is True
        model = getattr(translator, "model", None)
        self._model = model if isinstance(model, str) else None

    @override
    def translate(self, sentences: Sequence[str], source: str, target: str) -> Sequence[str]:
        return self._translator.translate(sentences, source, target)

    @override
    def supports(self, source: str, target: str) -> bool:
        supports = getattr(self._translator, "supports", None)
        return supports is None or supports(source, target)

    @override
    def get_signature(self) -> str:
        return f"{self.name}@{self._model}" if self._model else self.name

    @override
    def get_model_id(self, source: str, target: str) -> str | None:
        # The prefix is part of stored cache keys.
        return self._model and f"supplied {self.get_signature()}"
