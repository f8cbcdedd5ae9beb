"""Sync with a Google Reader account."""
