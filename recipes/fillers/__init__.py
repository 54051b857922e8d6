"""Training of the shipped `fillers` model: `python -m recipes.fillers`."""
