"""Contours of a recording, from Praat's engines and the speech encoder."""
