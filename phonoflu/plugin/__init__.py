"""Installing the Praat plug-in, and answering it."""
