"""Scores of fluency and pronunciation from the speech encoder, with no transcript."""
