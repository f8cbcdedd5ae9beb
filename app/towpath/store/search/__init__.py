"""The search index, and queries compiled to SQL."""
