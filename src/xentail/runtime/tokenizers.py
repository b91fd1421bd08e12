"""SentencePiece tokenizers.

SentencePiece loads several times as fast as `tokenizers`, and treats "[SEP]" in a text as text.
"""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import regex
from sentencepiece import SentencePieceProcessor

from xentail.text.composition import compose_text
from xentail.text.tokenization import UNSPACED_SCRIPTS

_ALPHANUMERIC = regex.compile(r"[\p{L}\p{M}\p{N}]")
_WORD_CORE = regex.compile(rf"{_ALPHANUMERIC.pattern}(?:.*{_ALPHANUMERIC.pattern})?")
_WORD_START = regex.compile(rf"[▁{UNSPACED_SCRIPTS}]")


class PairTokenizer:
    """DeBERTa-v3's tokenizer, loaded from the SentencePiece model at `path`."""

    def __init__(self, path: Path) -> None:
        self._processor = _load_processor(path.read_bytes())
        self._cls_id, self._sep_id = self._processor.piece_to_id(["[CLS]", "[SEP]"])

    def encode_text(self, text: str) -> list[int]:
        """Return the token ids of `text`, without special tokens."""
        return self._processor.encode(text)

    def group_tokens(self, text: str) -> list[tuple[int, int, slice]]:
        """Return each word's start and end in `text`, and its slice of `encode_text(text)`.

        In a script without spaces, each token is a word. Punctuation belongs to no word.
        """
        words: list[tuple[int, int, slice]] = []
        offsets = self._processor.encode(text, out_type="offset_mapping")["offsets"]
        for index, (start, end) in enumerate(offsets):
            if not (match := _WORD_CORE.search(text, start, end)):
                continue
            start, end, first_index = match.start(), match.end(), index
            if (
                words
                and words[-1][1] == start
                and not _WORD_START.search(text, start - 1, start + 1)
            ):
                start, _, previous_tokens = words.pop()
                first_index = previous_tokens.start
            words.append((start, end, slice(first_index, index + 1)))
        return words

    def join_pair(self, premise: list[int], hypothesis: list[int]) -> list[int]:
        """Return the model's input sequence for two encoded texts."""
        return [self._cls_id, *premise, self._sep_id, *hypothesis, self._sep_id]


@lru_cache(maxsize=2)
def _load_processor(model_proto: bytes) -> SentencePieceProcessor:
    # The English models share one vocabulary, and the multilingual models another.
    return SentencePieceProcessor(model_proto=model_proto)


class WordGrouping(NamedTuple):
    """How a text's pieces form words.

    Attributes:
        piece_indices: The indices of the pieces that belong to a word.
        word_starts: For each word, the index into `piece_indices` of its first piece.
        surprisals: For each word, its negative log-probability in the vocabulary, in nats.
    """

    piece_indices: list[int]
    word_starts: list[int]
    surprisals: list[float]


class SentenceTokenizer:
    """XLM-R's tokenizer, whose token ids are the SentencePiece ids plus one."""

    MAX_SEQUENCE_LENGTH = 128  # The length that the encoder was trained on.
    _BOS_ID, _EOS_ID, _UNKNOWN_ID = 0, 2, 3

    def __init__(self, path: Path) -> None:
        self._processor = SentencePieceProcessor(model_proto=path.read_bytes())
        self._piece_properties: dict[int, tuple[bool, bool, float]] = {}

    def encode_text(self, text: str) -> list[int]:
        """Return the SentencePiece ids of `text`. There is always at least one."""
        return self._processor.encode(compose_text(text)) or [0]

    def split_windows(self, piece_ids: list[int]) -> list[list[int]]:
        """Return input sequences of equal length that cover `piece_ids` and fit the encoder."""
        token_ids = [piece_id + 1 if piece_id else self._UNKNOWN_ID for piece_id in piece_ids]
        count = -(-len(token_ids) // (self.MAX_SEQUENCE_LENGTH - 2))
        offsets = [len(token_ids) * index // count for index in range(count + 1)]
        return [
            [self._BOS_ID, *token_ids[start:end], self._EOS_ID] for start, end in pairwise(offsets)
        ]

    def group_words(self, piece_ids: list[int]) -> WordGrouping:
        """Group `piece_ids` into words. A text without words counts as one word."""
        indices: list[int] = []
        starts, surprisals = [], []
        for index, piece_id in enumerate(piece_ids):
            properties = self._piece_properties.get(piece_id) or self._describe_piece(piece_id)
            is_alphanumeric, starts_word, surprisal = properties
            if not is_alphanumeric:
                continue
            if starts_word or not indices or indices[-1] != index - 1:
                starts.append(len(indices))
                surprisals.append(0.0)
            indices.append(index)
            surprisals[-1] += surprisal
        return WordGrouping(indices, starts, surprisals) if indices else WordGrouping([0], [0], [0])

    def _describe_piece(self, piece_id: int) -> tuple[bool, bool, float]:
        piece = self._processor.id_to_piece(piece_id)
        self._piece_properties[piece_id] = (
            bool(_ALPHANUMERIC.search(piece)),
            bool(_WORD_START.match(piece)),
            -self._processor.get_score(piece_id),
        )
        return self._piece_properties[piece_id]
