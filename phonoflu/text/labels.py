"""Labels as people and other programs write them."""

SILENCE_MARKS = frozenset({"sil", "sp", "<sil>", "<p:>", "<eps>", "h#", "pau", "#"})
"""How the aligners label silence."""
