"""Cache paths, atomic writes, downloads, optional dependencies, batching and progress bars."""
