"""Multilingual text processing: sentence splitting, language detection, names and quantities."""
