"""A detector for one pronunciation mistake in single words (Wu & Hu, third experiment)."""
