"""Deciding what a sync changes."""
