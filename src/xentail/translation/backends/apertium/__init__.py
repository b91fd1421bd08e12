"""The Apertium rule-based translation backend."""
