"""Bytes to values, with no I/O."""
