"""Words, spelling and labels."""
