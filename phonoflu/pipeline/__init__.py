"""One recording's analysis: presets, settings, the stage graph and its cache."""
