"""Reading endless streams of entries."""
