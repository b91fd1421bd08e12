"""Machine translation with pluggable backends, caching and quality checks."""

from xentail.translation.protocol import CutOff, Translator, UnsupportedLanguageError
from xentail.translation.service import TranslationService

__all__ = ["CutOff", "TranslationService", "Translator", "UnsupportedLanguageError"]
