"""Settings, the stage graph, corrections and the runner."""
