"""Training of the shipped `nuclei` model: `python -m recipes.nuclei`."""
