"""The query language, and the text that it searches."""
