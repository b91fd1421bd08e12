"""Comparison of two versions of a document: the implementation of `diff`."""
