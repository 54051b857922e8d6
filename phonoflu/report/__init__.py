"""What people read: the report, and exports for other programs."""
