"""An import's temporary files, and what the library remembers of it."""
