"""The output folder: its settings, recordings, records and tables, and the one runner."""
