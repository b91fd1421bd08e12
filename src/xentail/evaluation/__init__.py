"""Evaluation of verdicts against gold labels."""
