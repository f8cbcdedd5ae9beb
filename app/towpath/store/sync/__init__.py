"""What was last agreed with the sync server."""
