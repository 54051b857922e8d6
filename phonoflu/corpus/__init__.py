"""Finding, listing and decoding recordings."""
