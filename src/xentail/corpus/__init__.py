"""Corpus construction (Castillo and Cardenas): translate, grade, filter, expand.

Each step takes rows from `xentail.formats.read_pairs`, and returns rows for `write_pairs`.
"""
