"""The public calls that run an analysis."""
