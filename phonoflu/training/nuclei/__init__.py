"""Training of the shipped `nuclei` model: `python -m phonoflu.training.nuclei`."""
