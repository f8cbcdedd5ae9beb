"""Deciding when and where to fetch a feed."""
