"""Training the shipped scorer: `python -m phonoflu.training.scorer`."""
