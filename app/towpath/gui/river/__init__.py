"""The column of stories."""
