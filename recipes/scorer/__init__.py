"""Training the shipped scorer: `python -m recipes.scorer`."""
