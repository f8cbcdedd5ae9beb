"""Importing a file: reading it, previewing it and storing it."""
