"""Writing backups, and restoring from them."""
