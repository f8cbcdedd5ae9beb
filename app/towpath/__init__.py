"""Towpath: a desktop river-of-news feed reader."""

__version__ = "0.1.0"
