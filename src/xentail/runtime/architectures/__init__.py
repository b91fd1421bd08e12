"""Converts checkpoints to ONNX graphs, and to PyTorch models in the `_torch` modules."""
