"""Training detectors on labelled recordings."""
