"""Tiers, and the files that hold them."""
