"""Examples as flat arrays of token IDs and token labels."""

import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import batched
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from xentail.training.adapter.examples import ENTAILMENT, Example, Span, is_held_out

type Arrays = dict[str, np.ndarray]

_CHUNK_SIZE = 2000


def label_tokens(text: str, offsets: Sequence[tuple[int, int]], spans: Sequence[Span]) -> list[int]:
    """Return the label of the span that each token overlaps, ignoring its leading space."""
    labels = []
    for start, end in offsets:
        first = min(end - len(text[start:end].lstrip()), end - 1)
        labels.append(next((label for a, b, label in spans if a < end and first < b), ENTAILMENT))
    return labels


@cache
def _load_tokenizer(path: Path) -> SentencePieceProcessor:
    return SentencePieceProcessor(model_file=str(path))


def _encode_chunk(examples: Sequence[Example], tokenizer_path: Path, max_tokens: int) -> Arrays:
    tokenizer = _load_tokenizer(tokenizer_path)
    first, separator = tokenizer.piece_to_id(["[CLS]", "[SEP]"])
    encode = cache(tokenizer.encode)
    token_ids, token_labels, lengths = [], [], []
    for example in examples:
        hypothesis = encode(example.hypothesis)[: max_tokens // 2]
        premise = encode(example.premise)[: max_tokens - 3 - len(hypothesis)]
        labels = [example.label if example.spans is None else ENTAILMENT] * len(hypothesis)
        if example.spans:
            offsets = tokenizer.encode(example.hypothesis, out_type="offset_mapping")["offsets"]
            labels = label_tokens(example.hypothesis, offsets[: len(hypothesis)], example.spans)
        token_ids += [first, *premise, separator, *hypothesis, separator]
        token_labels += [0] * (len(premise) + 2) + labels + [0]
        lengths.append(len(premise) + len(hypothesis) + 3)
    return {
        "token_ids": np.array(token_ids, np.int32),
        "token_labels": np.array(token_labels, np.uint8),
        "lengths": np.array(lengths, np.int64),
        "labels": np.array([example.label for example in examples], np.uint8),
        "is_weak": np.array([example.spans is None for example in examples]),
        "is_distilled": np.array([example.is_distilled for example in examples]),
        "is_held_out": np.array([is_held_out(example.group) for example in examples]),
        "corpora": np.array([example.corpus for example in examples]),
        "variants": np.array([example.variant for example in examples]),
        "groups": np.array([example.group for example in examples]),
        "item_ids": np.array([example.item_id for example in examples]),
        "languages": np.array([example.languages for example in examples]),
    }


def encode_examples(examples: Sequence[Example], tokenizer_path: Path, max_tokens: int) -> Arrays:
    """Tokenize `examples` on all cores, and return the arguments of `EncodedDataset`."""
    encode = partial(_encode_chunk, tokenizer_path=tokenizer_path, max_tokens=max_tokens)
    batches = list(batched(examples, _CHUNK_SIZE))  # noqa: B911  (`strict` needs Python 3.13)
    with ProcessPoolExecutor(min(len(batches), os.cpu_count() or 1)) as executor:
        chunks = list(executor.map(encode, batches))
    arrays = {key: np.concatenate([chunk[key] for chunk in chunks]) for key in chunks[0]}
    tokenizer = _load_tokenizer(tokenizer_path)
    pieces = tokenizer.id_to_piece(list(range(tokenizer.get_piece_size())))
    return arrays | {"piece_lengths": np.array(list(map(len, pieces)), np.uint8)}


class EncodedDataset:
    """Tokenized examples.

    Attributes:
        token_ids: The tokens of all examples, concatenated.
        token_labels: Each token's label, which is 0 outside the hypothesis.
        piece_lengths: The number of characters of each token ID.
        lengths: Each example's token count. The other arrays also have one row per example.
        is_weak: Whether the token labels only say that at least one token has that label.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.token_ids, self.token_labels = arrays["token_ids"], arrays["token_labels"]
        self.piece_lengths, self.lengths = arrays["piece_lengths"], arrays["lengths"]
        self.labels, self.is_weak = arrays["labels"], arrays["is_weak"]
        self.is_distilled, self.is_held_out = arrays["is_distilled"], arrays["is_held_out"]
        self.corpora, self.variants = arrays["corpora"], arrays["variants"]
        self.groups, self.item_ids = arrays["groups"], arrays["item_ids"]
        self.languages = arrays["languages"]
        self._starts = np.cumsum(self.lengths) - self.lengths

    def get_slice(self, index: int) -> slice:
        """Return the range of example `index` in `token_ids` and `token_labels`."""
        return slice(self._starts[index], self._starts[index] + self.lengths[index])

    def get_sequences(self, indices: np.ndarray) -> list[list[int]]:
        """Return the token IDs of each example at `indices`."""
        return [self.token_ids[self.get_slice(index)].tolist() for index in indices]

    def find_excluded(self, corpora: Sequence[str], languages: Sequence[str]) -> np.ndarray:
        """Return whether each example is from one of `corpora` or in one of `languages`."""
        is_excluded = np.isin(self.languages, np.array(languages, str)).any(axis=1)
        return is_excluded | np.isin(self.corpora, np.array(corpora, str))


def plan_batches(indices: np.ndarray, lengths: np.ndarray, batch_tokens: int) -> list[np.ndarray]:
    """Group `indices` by their `lengths`, into batches of at most `batch_tokens` with padding."""
    # A length counts as a multiple of 16, so a batch mixes the examples of several corpora.
    padded_lengths = np.maximum(lengths[indices] + -lengths[indices] % 16, 48)
    order = np.argsort(-padded_lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        count = max(1, batch_tokens // int(padded_lengths[order[start]]))
        batches.append(indices[order[start : start + count]])
        start += count
    return batches
