"""Readers of localization files, whose strings are already paired by key, time or line."""

from xentail.formats.localization.registry import (
    is_bilingual_file,
    is_paired_format,
    read_bilingual_file,
    read_file_pair,
)
from xentail.formats.localization.units import Message, TranslationUnit

__all__ = [
    "Message",
    "TranslationUnit",
    "is_bilingual_file",
    "is_paired_format",
    "read_bilingual_file",
    "read_file_pair",
]
