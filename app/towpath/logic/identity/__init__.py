"""Deciding when two entries or stories are the same."""
