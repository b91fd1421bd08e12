"""Anaphora resolution, and the five lexical features of Pakray et al. (2012)."""

# In the order of the paper's ARFF file.
FEATURE_NAMES = ("ngram", "text_similarity", "part_of_speech", "named_entity", "chunk")
