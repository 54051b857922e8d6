"""Measure the fluency of speech without a transcript."""
