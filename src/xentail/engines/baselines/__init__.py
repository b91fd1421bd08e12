"""The feature-based baseline engines, `wordnet` and `lexical`."""
