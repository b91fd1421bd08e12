import pytest
from sentencepiece import SentencePieceProcessor

from xentail.text.subwords import convert_to_sentencepiece
from xentail.translation.conversion.vocabulary import find_language_tokens


def test_find_language_tokens_prefers_standard_variety():
    tokens = [">>cmn_Hant<<", ">>yue<<", ">>cmn_Hans<<", "arz_Arab", "arb_Arab", "<2de>", "▁de"]
    assert find_language_tokens(tokens) == {"zh": ">>cmn_Hans<<", "ar": "arb_Arab", "de": "<2de>"}


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
def test_tokenizer_json_converts_to_sentencepiece(kind):
    tokens = ["<unk>", "</s>", "▁a", "▁ab", "▁", "a", "b"]
    model = {"vocab": [[token, -1] for token in tokens], "unk_id": 0}
    if kind == "bpe":
        model = {"vocab": {token: n for n, token in enumerate(tokens)}, "unk_token": "<unk>"}
    proto = convert_to_sentencepiece({"model": model, "normalizer": None})
    assert SentencePieceProcessor(model_proto=proto).encode("ａｂ </s>") == [3, 4, 0]
