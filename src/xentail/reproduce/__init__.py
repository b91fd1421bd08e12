"""Reproductions of both papers' experiments, compared with the published results."""
