"""Training the filled-pause detector: the shipped model, and models adapted to a user's labels."""
