"""Downloads, model files, encoders, and running a network."""
