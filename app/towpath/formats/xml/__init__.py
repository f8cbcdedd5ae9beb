"""Parsing XML within limits, and repairing it when it is not well-formed."""
