"""The feature sets that ratings are predicted from, and their extraction."""
