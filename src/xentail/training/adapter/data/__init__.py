"""Construction of training examples from public corpora. No module here imports PyTorch."""
