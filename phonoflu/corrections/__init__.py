"""Whose tier it is: a person's or phonoflu's."""
