"""SQL that stores, edits and removes stories."""
