"""Conversion of a `tokenizer.json` to a SentencePiece model, which loads several times as fast."""

import base64
from typing import Any

_CONTROL_TOKENS = ("[PAD]", "[CLS]", "[SEP]", "[MASK]", "<pad>", "<s>", "</s>")


def convert_to_sentencepiece(tokenizer_config: dict[str, Any]) -> bytes:
    """Return a serialized SentencePiece model with the same token ids.

    Special tokens become control pieces, so "[SEP]" in an input is encoded as ordinary text.

    Args:
        tokenizer_config: The parsed `tokenizer.json` of a unigram or BPE tokenizer.
    """
    from sentencepiece import SentencePieceNormalizer, sentencepiece_model_pb2

    messages: Any = sentencepiece_model_pb2  # its classes are generated at import time
    model, piece_types = messages.ModelProto(), messages.ModelProto.SentencePiece
    vocabulary = tokenizer_config["model"]
    entries = vocabulary["vocab"]
    if isinstance(entries, dict):  # BPE: a lower id has a higher merge priority
        model.trainer_spec.model_type = model.trainer_spec.BPE
        unknown_id = entries[vocabulary["unk_token"]]
        entries = [(piece, -entries[piece]) for piece in sorted(entries, key=entries.__getitem__)]
    else:
        unknown_id = vocabulary["unk_id"]
    for piece_id, (piece, score) in enumerate(entries):
        piece_type = piece_types.CONTROL if piece in _CONTROL_TOKENS else piece_types.NORMAL
        model.pieces.add(
            piece=piece,
            score=score,
            type=piece_types.UNKNOWN if piece_id == unknown_id else piece_type,
        )
    normalizer = tokenizer_config["normalizer"] or {}
    steps = normalizer.get("normalizers", [normalizer])
    if charsmap := next(filter(None, (step.get("precompiled_charsmap") for step in steps)), None):
        model.normalizer_spec.precompiled_charsmap = base64.b64decode(charsmap)
    else:  # some files omit SentencePiece's default normalization
        default_spec = SentencePieceNormalizer(rule_name="nmt_nfkc").serialized_normalizer_spec()
        charsmap = messages.NormalizerSpec.FromString(default_spec).precompiled_charsmap
        model.normalizer_spec.precompiled_charsmap = charsmap
    return model.SerializeToString()
