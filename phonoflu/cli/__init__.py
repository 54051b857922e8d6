"""The `phonoflu` command: each module parses its arguments and forwards them to one Python call."""
