"""Reads the lists and stars that other programs export. `files.read_file` is the entry point."""
