"""The validated options of a `Judge`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xentail.errors import InputError
from xentail.labels import LabelSet
from xentail.resources.hardware import RuntimeConfig, count_usable_cores
from xentail.text.languages import normalize_language

if TYPE_CHECKING:
    from xentail.engines.registry import Engine
    from xentail.translation import Translator


@dataclass(frozen=True, kw_only=True)
class JudgeConfig:
    """The arguments of `Judge`, which documents each of them, validated and normalized.

    Derive a variant with `dataclasses.replace`. Engine and translator names are validated by their
    registries.

    Attributes:
        runtime: `precision`, `threads` and `device`, with the default thread count resolved.

    Raises:
        InputError: If an option has an invalid value.
    """

    engine: str | Engine | None = None
    translator: str | Translator = "auto"
    labels: LabelSet = LabelSet.THREE_WAY
    text_lang: str | None = None
    hypothesis_lang: str | None = None
    min_confidence: float = 0.0
    model: Path | None = None
    nli_model: str | None = None
    precision: str = "int8"
    threads: int | None = None
    device: str = "cpu"
    cache: bool | None = None
    runtime: RuntimeConfig = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"min_confidence must be between 0 and 1, not {self.min_confidence}")
        thread_count = count_usable_cores() if self.threads is None else self.threads
        normalized_fields = {
            "labels": LabelSet.from_option(self.labels),
            "text_lang": self.text_lang and normalize_language(self.text_lang),
            "hypothesis_lang": self.hypothesis_lang and normalize_language(self.hypothesis_lang),
            "model": Path(self.model) if self.model else None,
            "nli_model": str(self.nli_model) if self.nli_model else None,
            "runtime": RuntimeConfig(self.precision, thread_count, self.device),
        }
        for name, value in normalized_fields.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_options(cls, **options: Any) -> JudgeConfig:
        """Create a configuration from loosely typed values, such as `labels=2` or a string path.

        Args:
            **options: Arguments of `Judge`. None selects an option's default.

        Raises:
            InputError: If an option has an invalid value.
        """
        return cls(**{name: value for name, value in options.items() if value is not None})
