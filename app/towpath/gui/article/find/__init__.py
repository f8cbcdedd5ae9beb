"""Finding words in the open article, and highlighting the matches of a search."""
