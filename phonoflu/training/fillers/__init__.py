"""Fitting the filled-pause detector to labelled speech."""
