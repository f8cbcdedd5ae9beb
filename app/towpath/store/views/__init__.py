"""SQL that reads and marks the stories of a view."""
