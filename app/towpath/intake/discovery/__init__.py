"""Finding feeds behind a URL or in an OPML list."""
