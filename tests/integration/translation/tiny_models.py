"""Tiny translation models with fixed weights and known output, in their upstream file layouts.

Embeddings are one-hot. Cross-attention averages the source, so the first output token translates
the source's noun. Every token except "again" is followed by the end-of-sequence token.
"""

import io
import json
import zipfile

import numpy as np
import yaml
from safetensors.numpy import save_file
from sentencepiece import SentencePieceTrainer

HIDDEN_SIZE = 32
TRANSLATIONS = {"▁gato": "▁cat", "▁perro": "▁dog", "▁bucle": "▁again"}
_DIMENSIONS = {token: index for index, token in enumerate([*TRANSLATIONS, *TRANSLATIONS.values()])}
_OTHER_TOKEN_DIMENSION = len(_DIMENSIONS)
_IDENTITY, _ZEROS = (
    np.eye(HIDDEN_SIZE, dtype=np.float32),
    np.zeros((HIDDEN_SIZE, HIDDEN_SIZE), np.float32),
)


def train_tokenizer(words):
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([words]),
        model_writer=model,
        model_type="word",
        vocab_size=3 + len(words.split()),
        minloglevel=2,
    )
    return model.getvalue()


def _build_embeddings(tokens):
    table = np.zeros((len(tokens), HIDDEN_SIZE), np.float32)
    for row, token in zip(table, tokens, strict=True):
        row[_DIMENSIONS.get(token, _OTHER_TOKEN_DIMENSION)] = 0 if token == "<pad>" else 10
    return table


def _build_projection(tokens):
    table = np.zeros((len(tokens), HIDDEN_SIZE), np.float32)
    for source, target in TRANSLATIONS.items():
        table[tokens.index(target), _DIMENSIONS[source]] = 20
    table[tokens.index("</s>"), [_DIMENSIONS["▁cat"], _DIMENSIONS["▁dog"]]] = 60
    return table


def _build_attention_weights(is_cross_attention, scale):
    """Return the query, key, value and output projections."""
    return [_ZEROS, _ZEROS, _IDENTITY, _IDENTITY * scale if is_cross_attention else _ZEROS]


def build_opus_release(beam_size=2):
    """Return a zip archive in the layout of an OPUS-MT release."""
    tokens = ["</s>", "<unk>", "▁el", *_DIMENSIONS]
    settings = {
        **{"type": "transformer", "enc-depth": 1, "dec-depth": 1, "transformer-heads": 1},
        "transformer-ffn-activation": "swish",
        "transformer-preprocess": "",
        "transformer-postprocess": "dan",
        "transformer-postprocess-emb": "d",
        "transformer-decoder-autoreg": "self-attention",
        "transformer-no-projection": False,
        "transformer-guided-alignment-layer": "last",
    }
    row = np.zeros((1, HIDDEN_SIZE), np.float32)
    weights = {
        "special:model.yml": np.frombuffer(yaml.dump(settings).encode() + b"\0", np.int8),
        "Wemb": _build_embeddings(tokens),
        "decoder_ff_logit_out_Wt": _build_projection(tokens),
        "decoder_ff_logit_out_b": np.zeros((1, len(tokens)), np.float32),
    }
    for block in "encoder_l1_self", "decoder_l1_self", "decoder_l1_context":
        for part, matrix in zip(
            "qkvo", _build_attention_weights("context" in block, 3), strict=True
        ):
            weights |= {f"{block}_W{part}": matrix, f"{block}_b{part}": row}
        weights |= {f"{block}_Wo_ln_scale": row + 1, f"{block}_Wo_ln_bias": row}
    for block in "encoder_l1_ffn", "decoder_l1_ffn":
        weights |= {f"{block}_W1": _ZEROS, f"{block}_b1": row, f"{block}_W2": _ZEROS}
        weights |= {f"{block}_b2": row, f"{block}_ffn_ln_scale": row + 1}
        weights[f"{block}_ffn_ln_bias"] = row
    model, archive = io.BytesIO(), io.BytesIO()
    np.savez(model, **weights)
    name = "opus.spm32k-spm32k.transformer.model1.npz.best-perplexity.npz"
    vocabulary = "opus.spm32k-spm32k.vocab.yml"
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(name, model.getvalue())
        files.writestr(
            vocabulary, "".join(f"{token}: {index}\n" for index, token in enumerate(tokens))
        )
        decoder_settings = {"models": [name], "vocabs": [vocabulary] * 2, "beam-size": beam_size}
        files.writestr("decoder.yml", yaml.dump(decoder_settings))
        files.writestr("source.spm", train_tokenizer("el gato perro bucle"))
        files.writestr("target.spm", train_tokenizer("cat dog again"))
        files.writestr("LICENSE", "Attribution 4.0 International")
    return archive.getvalue()


def save_checkpoint(directory, family):
    """Save a "marian", "m2m100" or "nllb" model in the transformers layout."""
    directory.mkdir()

    def write_json(name, value):
        (directory / name).write_text(json.dumps(value))

    is_marian = family == "marian"
    tokens = ["<s>", "<pad>", "</s>", "<unk>", "▁el", *_DIMENSIONS]
    ids = {token: index for index, token in enumerate(tokens)}
    for name in ("source.spm", "target.spm") if is_marian else ("sentencepiece.bpe.model",):
        (directory / name).write_bytes(train_tokenizer("el gato perro bucle cat dog again"))
    if is_marian:
        write_json("vocab.json", ids)
        write_json("tokenizer_config.json", {"source_lang": "spa", "target_lang": "eng"})
    elif family == "m2m100":
        tokens += ["__en__", "__es__"]
        write_json("vocab.json", ids)
        write_json("special_tokens_map.json", {"additional_special_tokens": tokens[-2:]})
    else:
        tokens += ["eng_Latn", "spa_Latn"]
        added_tokens = [{"id": tokens.index(token), "content": token} for token in tokens[-2:]]
        write_json("tokenizer.json", {"model": {"vocab": ids}, "added_tokens": added_tokens})
    config = {
        "model_type": "marian" if is_marian else "m2m_100",
        **{
            "d_model": HIDDEN_SIZE,
            "vocab_size": len(tokens),
            "encoder_layers": 1,
            "decoder_layers": 1,
        },
        **{"encoder_attention_heads": 1, "activation_function": "relu", "scale_embedding": True},
        **{"pad_token_id": 1, "decoder_start_token_id": 1 if is_marian else 2},
    }
    write_json("config.json", config)
    layers, norms = {}, [] if is_marian else ["encoder.layer_norm", "decoder.layer_norm"]
    for block in "encoder.layers.0.self", "decoder.layers.0.self", "decoder.layers.0.encoder":
        matrices = _build_attention_weights(block.endswith("encoder"), 3 if is_marian else 30)
        for part, matrix in zip(("q", "k", "v", "out"), matrices, strict=True):
            layers[f"{block}_attn.{part}_proj"] = matrix
        norms.append(f"{block}_attn_layer_norm")
    for block in "encoder.layers.0", "decoder.layers.0":
        layers |= {f"{block}.fc1": _ZEROS, f"{block}.fc2": _ZEROS}
        norms.append(f"{block}.final_layer_norm")
    weights = {
        "model.shared.weight": _build_embeddings(tokens),
        "lm_head.weight": _build_projection(tokens),
    }
    for name, weight in (layers | dict.fromkeys(norms, np.ones(HIDDEN_SIZE, np.float32))).items():
        weights |= {f"model.{name}.weight": weight, f"model.{name}.bias": _ZEROS[0]}
    save_file(weights, directory / "model.safetensors")
    return directory
