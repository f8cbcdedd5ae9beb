"""Dialogs for adding, changing and repairing feeds."""
