"""Towpath's decisions, as functions and values with no I/O."""
