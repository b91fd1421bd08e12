"""Vocabulary loading. File layouts differ between architectures and transformers versions."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from xentail.text.subwords import convert_to_sentencepiece
from xentail.translation.backends.neural import (
    SOURCE_TOKENIZER_FILE,
    TARGET_TOKENIZER_FILE,
    parse_language_code,
)

_SHARED_TOKENIZER_FILES = ("spiece.model", "sentencepiece.bpe.model")
# The token formats of Marian, M2M100, NLLB and MADLAD.
_LANGUAGE_TOKEN = re.compile(r">>(\w+)<<|__(\w+)__|([a-z]{3}_[A-Z][a-z]{3})|<2(\w+)>")
# Selects among several tokens for one language.
_PREFERRED_VARIETY = re.compile("Hans|arb_Arab|nob_Latn")
# M2M100 stores no ids for language tokens. They follow the vocabulary, in this order.
_M2M100_LANGUAGES = (
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu "
    "ha he hi hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr "
    "ms my ne nl no ns oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk "
    "ur uz vi wo xh yi yo zh zu "
)


def read_json(path: Path) -> dict[str, Any]:
    """Return the JSON object in `path`, or an empty dict if the file does not exist."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_tokenizers(checkpoint_directory: Path, output_directory: Path) -> None:
    """Write the source and target SentencePiece models, converting `tokenizer.json` if needed."""
    for file_name in SOURCE_TOKENIZER_FILE, TARGET_TOKENIZER_FILE:
        paths = [
            checkpoint_directory / name
            for name in (file_name, *_SHARED_TOKENIZER_FILES)
            if (checkpoint_directory / name).exists()
        ]
        if paths:
            shutil.copyfile(paths[0], output_directory / file_name)
        else:
            tokenizer_json = json.loads((checkpoint_directory / "tokenizer.json").read_bytes())
            (output_directory / file_name).write_bytes(convert_to_sentencepiece(tokenizer_json))


def read_tokens(checkpoint_directory: Path, config: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Return the source and target vocabularies, each ordered by token id."""
    tokenizer_json = read_json(checkpoint_directory / "tokenizer.json")
    tokenizer_config = read_json(checkpoint_directory / "tokenizer_config.json")
    token_ids = read_json(checkpoint_directory / "vocab.json") or tokenizer_json.get(
        "model", {}
    ).get("vocab")
    if not token_ids:
        tokenizer = SentencePieceProcessor(
            model_proto=(checkpoint_directory / "spiece.model").read_bytes()
        )
        token_ids = [[tokenizer.id_to_piece(index)] for index in range(len(tokenizer))]
    if isinstance(token_ids, list):
        token_ids = {entry[0]: index for index, entry in enumerate(token_ids)}
    token_ids |= read_json(checkpoint_directory / "added_tokens.json")
    token_ids |= {token["content"]: token["id"] for token in tokenizer_json.get("added_tokens", [])}
    for index, token in tokenizer_config.get("added_tokens_decoder", {}).items():
        token_ids[token["content"]] = int(index)
    if config["model_type"] == "m2m_100" and not tokenizer_json:
        special_tokens = read_json(checkpoint_directory / "special_tokens_map.json").get(
            "additional_special_tokens"
        )
        for token in special_tokens or (f"__{code}__" for code in _M2M100_LANGUAGES.split()):
            token_ids.setdefault(
                token if isinstance(token, str) else token["content"], len(token_ids)
            )
    source_tokens = _sort_tokens_by_id(token_ids, config["vocab_size"])
    if tokenizer_config.get("separate_vocabs"):
        target_token_ids = read_json(checkpoint_directory / "target_vocab.json")
        return source_tokens, _sort_tokens_by_id(target_token_ids, config["decoder_vocab_size"])
    return source_tokens, source_tokens


def find_language_tokens(tokens: list[str]) -> dict[str, str]:
    """Map each language code to its special token in `tokens`."""
    matches = [match for token in tokens if (match := _LANGUAGE_TOKEN.fullmatch(token))]
    matches.sort(key=lambda match: (not _PREFERRED_VARIETY.search(match[0]), len(match[0])))
    tokens_by_language: dict[str, str] = {}
    for match in matches:
        if language := parse_language_code(next(filter(None, match.groups()))):
            tokens_by_language.setdefault(language, match[0])
    return tokens_by_language


def _sort_tokens_by_id(token_ids: dict[str, int], vocabulary_size: int) -> list[str]:
    tokens = {index: token for token, index in token_ids.items()}
    return [tokens.get(index, f"<unused {index}>") for index in range(vocabulary_size)]
