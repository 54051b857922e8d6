"""How the shipped `noises` model is made."""
