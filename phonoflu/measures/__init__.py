"""Fluency measures, computed from tiers."""
