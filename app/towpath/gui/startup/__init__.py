"""Windows that are shown before a library is open."""
