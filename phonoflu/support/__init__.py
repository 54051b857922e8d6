"""Errors, safe writing and digests."""
