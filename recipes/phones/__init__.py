"""How the shipped `phones` model is made."""
