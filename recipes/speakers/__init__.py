"""How the shipped `speakers` model is made."""
