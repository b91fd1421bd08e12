"""What the example builders share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from xentail.training.adapter.data.projection import SpanTranslator
from xentail.training.adapter.recipe import DataSettings


@dataclass(frozen=True)
class BuildContext:
    """The inputs of the data stage.

    Attributes:
        corpora_directory: Has one subdirectory for each public corpus.
        pairs_directory: Has the project's own labeled pairs.
        settings: The recipe's `[data]` table.
        translator: Makes the translated copies.
        tokenize: Splits a text into the model's SentencePiece pieces.
    """

    corpora_directory: Path
    pairs_directory: Path
    settings: DataSettings
    translator: SpanTranslator
    tokenize: Callable[[str], list[str]]

    def count_tokens(self, text: str) -> int:
        """Return the number of the model's tokens in `text`."""
        return len(self.tokenize(text))
