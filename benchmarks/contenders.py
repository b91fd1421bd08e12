"""Each way to run the multilingual model, timed identically. `peers` runs this as a script."""

import json
import os
import re
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHECKPOINT = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
SINGLE_PAIR_COUNT = 10
BATCH_SIZE = 8


def load_xentail(**options):
    from xentail import Judge

    judge = Judge(**options)
    return lambda pairs: [list(verdict.scores.values()) for verdict in judge.judge_many(pairs)]


def load_cross_encoder(device="cpu", dtype="float32"):
    import torch
    from sentence_transformers import CrossEncoder

    model = CrossEncoder(CHECKPOINT, device=device, model_kwargs={"dtype": getattr(torch, dtype)})
    return lambda pairs: model.predict(pairs, batch_size=32, apply_softmax=True).tolist()


def load_openvino(graph_path, hint, float_type):
    import openvino

    options = {"PERFORMANCE_HINT": hint, "INFERENCE_PRECISION_HINT": float_type}
    requests = openvino.AsyncInferQueue(openvino.compile_model(graph_path, "CPU", options))

    def run_batches(batches):
        logits = [None] * len(batches)

        def store_logits(request, index):
            logits[index] = request.get_output_tensor().data.copy()

        requests.set_callback(store_logits)
        for index, batch in enumerate(batches):
            requests.start_async(batch, index)
        requests.wait_all()
        return logits

    return _create_sorted_predictor(run_batches)


def load_onnxruntime(graph_path):
    """Run one batch on each core, which has a higher throughput than one batch on all cores."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph_path, options)
    pool = ThreadPoolExecutor(os.process_cpu_count())
    return _create_sorted_predictor(
        lambda batches: list(pool.map(lambda batch: session.run(None, batch)[0], batches))
    )


def export_openvino(pairs, graph_path):
    """Quantize the stock graph with NNCF and SmoothQuant, calibrated on `pairs`."""
    import nncf
    import openvino

    encode_pairs = _load_stock_tokenizer()
    quantized_model = nncf.quantize(
        openvino.convert_model(_export_stock_graph(pairs)),
        nncf.Dataset([encode_pairs([pair]) for pair in pairs]),
        subset_size=len(pairs),
        model_type=nncf.ModelType.TRANSFORMER,
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=0.7)
        ),
    )
    openvino.save_model(quantized_model, graph_path, compress_to_fp16=False)


def export_onnxruntime(pairs, graph_path, float_feed_forward_outputs):
    """Quantize the stock graph dynamically, with 7-bit weights and a scale for each channel.

    The feed-forward output layers have the outlier activations, so they may be left in fp32.
    """
    import onnx
    import torch
    from onnxruntime.quantization import quantize_dynamic

    float_path = Path(graph_path).with_name("stock-fp32.onnx")
    if not float_path.exists():
        torch.onnx.export(_export_stock_graph(pairs), f=float_path, external_data=False)
    model = onnx.load(float_path)
    del model.graph.value_info[:]  # The exporter's shapes fail the quantizer's shape inference.
    shapes = {tensor.name: tuple(tensor.dims) for tensor in model.graph.initializer}
    excluded_nodes = [
        node.name
        for node in model.graph.node
        if float_feed_forward_outputs and (3072, 768) in map(shapes.get, node.input)
    ]
    quantize_dynamic(
        model,
        graph_path,
        op_types_to_quantize=["MatMul"],
        per_channel=True,
        reduce_range=True,
        nodes_to_exclude=excluded_nodes,
    )


def _export_stock_graph(pairs):
    import torch
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(CHECKPOINT, dtype=torch.float32)
    example = {name: torch.tensor(ids) for name, ids in _load_stock_tokenizer()(pairs[:2]).items()}
    dynamic_shapes = {name: [torch.export.Dim.DYNAMIC] * 2 for name in example}
    return torch.export.export(model.eval(), (), example, dynamic_shapes=dynamic_shapes)


def _load_stock_tokenizer():
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(CHECKPOINT)
    options = {"padding": True, "truncation": True, "return_token_type_ids": False}
    return lambda pairs: dict(
        tokenizer(*map(list, zip(*pairs, strict=True)), return_tensors="np", **options)
    )


def _create_sorted_predictor(run_batches):
    """Return a predictor that passes length-sorted batches to `run_batches`, for their logits."""
    import numpy as np

    encode_pairs = _load_stock_tokenizer()

    def predict_probabilities(pairs):
        order = np.argsort(encode_pairs(pairs)["attention_mask"].sum(axis=1))
        batches = [
            encode_pairs([pairs[index] for index in order[start : start + BATCH_SIZE]])
            for start in range(0, len(pairs), BATCH_SIZE)
        ]
        odds = np.exp(np.concatenate(run_batches(batches)))[np.argsort(order)]
        return (odds / odds.sum(axis=1, keepdims=True)).tolist()

    return predict_probabilities


def read_peak_megabytes(process="self"):
    # getrusage would include the parent's peak.
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def main():
    os.environ["CI"] = "true"  # Disables OpenVINO's and NNCF's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    job = json.load(sys.stdin)
    pairs, function = job["pairs"], globals()[job["function"]]
    if job["function"].startswith("export"):
        function(pairs, **job["options"])
        return
    predict = function(**job["options"])

    def time_prediction(batch):
        start = time.perf_counter()
        return predict(batch), time.perf_counter() - start

    predict(pairs[:1])
    first_result_seconds = time.time() - job["start_time"]
    probabilities, seconds = time_prediction(pairs)
    single_pairs = pairs[:: len(pairs) // SINGLE_PAIR_COUNT + 1]
    result = {
        "probabilities": probabilities,
        "seconds": seconds,
        "first_result_seconds": first_result_seconds,
        "single_pair_seconds": statistics.median(time_prediction([p])[1] for p in single_pairs),
        "peak_megabytes": read_peak_megabytes(),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
