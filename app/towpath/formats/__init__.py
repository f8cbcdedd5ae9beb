"""Parsers and writers of file formats. None of them does I/O."""
