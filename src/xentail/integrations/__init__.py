"""Metrics for evaluation frameworks. Each module needs its framework to be installed."""
