"""A tiny random DeBERTa-v3 checkpoint, and a reference implementation of its forward pass."""

import json
import math
import string

import numpy as np
from safetensors.numpy import load_file, save_file

HIDDEN_SIZE, HEAD_COUNT, LAYER_COUNT, BUCKET_COUNT, MAX_LENGTH = 32, 2, 2, 16, 96
PIECES = ["[PAD]", "[CLS]", "[SEP]", "[UNK]", "▁", *string.ascii_letters, *"[]."]
PAIRS = [
    ("a", "b"),
    ("The cat sleeps on the sofa.", "An animal is asleep."),
    ("A text so long that its far offsets share the rows of the table.", "It is long."),
    ("[SEP] is only text", "[CLS] too"),
]


def write_checkpoint(
    directory, labels=("entailment", "neutral", "contradiction"), dtype="f", **config
):
    random = np.random.default_rng(7)
    shapes = {
        "deberta.embeddings.LayerNorm": (HIDDEN_SIZE,),
        "deberta.encoder.LayerNorm": (HIDDEN_SIZE,),
        "pooler.dense": (HIDDEN_SIZE, HIDDEN_SIZE),
        "classifier": (len(labels), HIDDEN_SIZE),
    }
    for index in range(LAYER_COUNT):
        key = f"deberta.encoder.layer.{index}"
        for part in "self.query_proj", "self.key_proj", "self.value_proj", "output.dense":
            shapes[f"{key}.attention.{part}"] = HIDDEN_SIZE, HIDDEN_SIZE
        shapes[f"{key}.attention.output.LayerNorm"] = shapes[f"{key}.output.LayerNorm"] = (
            HIDDEN_SIZE,
        )
        shapes[f"{key}.intermediate.dense"] = 4 * HIDDEN_SIZE, HIDDEN_SIZE
        shapes[f"{key}.output.dense"] = HIDDEN_SIZE, 4 * HIDDEN_SIZE
    tensors = {
        "deberta.embeddings.word_embeddings.weight": random.normal(size=(len(PIECES), HIDDEN_SIZE)),
        "deberta.encoder.rel_embeddings.weight": random.normal(
            size=(2 * BUCKET_COUNT, HIDDEN_SIZE)
        ),
    }
    for key, shape in shapes.items():
        tensors[f"{key}.weight"] = random.normal(len(shape) == 1, 0.25, shape)
        tensors[f"{key}.bias"] = random.normal(0, 0.1, shape[0])
    directory.mkdir(exist_ok=True)
    save_file({key: t.astype(dtype) for key, t in tensors.items()}, directory / "model.safetensors")
    settings = {
        "model_type": "deberta-v2",
        "hidden_size": HIDDEN_SIZE,
        "num_attention_heads": HEAD_COUNT,
        "num_hidden_layers": LAYER_COUNT,
        "position_buckets": BUCKET_COUNT,
        "max_position_embeddings": MAX_LENGTH,
        "relative_attention": True,
        "share_att_key": True,
        "position_biased_input": False,
        "norm_rel_ebd": "layer_norm",
        "pos_att_type": "p2c|c2p",
        "id2label": dict(enumerate(labels)),
    }
    (directory / "config.json").write_text(json.dumps({**settings, **config}))
    vocabulary = {"unk_id": 3, "vocab": [[piece, -1.0] for piece in PIECES]}
    (directory / "tokenizer.json").write_text(json.dumps({"model": vocabulary, "normalizer": None}))
    return str(directory)


def compute_reference(directory, text, hypothesis):
    """The classifier's probabilities, in the checkpoint's own order."""
    tensors = {
        key: t.astype(float) for key, t in load_file(f"{directory}/model.safetensors").items()
    }

    def apply_linear(x, key):
        return x @ tensors[f"{key}.weight"].T + tensors[f"{key}.bias"]

    def apply_layer_norm(x, key):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * tensors[f"{key}.LayerNorm.weight"] + tensors[f"{key}.LayerNorm.bias"]

    def project_heads(x, key):
        return apply_linear(x, key).reshape(*x.shape[:-1], HEAD_COUNT, -1)

    letters = [list(f" {side}".replace(" ", "▁")) for side in (text, hypothesis)]
    ids = list(map(PIECES.index, ["[CLS]", *letters[0], "[SEP]", *letters[1], "[SEP]"]))
    x = apply_layer_norm(
        tensors["deberta.embeddings.word_embeddings.weight"][ids], "deberta.embeddings"
    )
    table = apply_layer_norm(tensors["deberta.encoder.rel_embeddings.weight"], "deberta.encoder")
    offsets = table[[[_compute_bucket(i - j) for j in range(len(ids))] for i in range(len(ids))]]
    for index in range(LAYER_COUNT):
        key = f"deberta.encoder.layer.{index}"
        q, k, v = (f"{key}.attention.self.{part}_proj" for part in ("query", "key", "value"))
        scores = (
            np.einsum("ihd,jhd->hij", project_heads(x, q), project_heads(x, k))
            + np.einsum("ihd,ijhd->hij", project_heads(x, q), project_heads(offsets, k))
            + np.einsum("ijhd,jhd->hij", project_heads(offsets, q), project_heads(x, k))
        ) / math.sqrt(3 * HIDDEN_SIZE / HEAD_COUNT)
        attended = np.einsum("hij,jhd->ihd", _apply_softmax(scores), project_heads(x, v)).reshape(
            x.shape
        )
        x = apply_layer_norm(
            x + apply_linear(attended, f"{key}.attention.output.dense"), f"{key}.attention.output"
        )
        inner = _apply_gelu(apply_linear(x, f"{key}.intermediate.dense"))
        x = apply_layer_norm(x + apply_linear(inner, f"{key}.output.dense"), f"{key}.output")
    return _apply_softmax(
        apply_linear(_apply_gelu(apply_linear(x[0], "pooler.dense")), "classifier")
    )


def _compute_bucket(offset):
    exact_count, distance = BUCKET_COUNT // 2, abs(offset)
    if distance > exact_count:
        distance = exact_count + math.ceil(
            math.log(distance / exact_count, (MAX_LENGTH - 1) / exact_count) * (exact_count - 1)
        )
    return min(max(BUCKET_COUNT + int(math.copysign(distance, offset)), 0), 2 * BUCKET_COUNT - 1)


def _apply_softmax(x):
    return np.exp(x) / np.exp(x).sum(-1, keepdims=True)


def _apply_gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2
