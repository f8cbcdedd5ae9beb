"""Towpath: a desktop river-of-news feed reader."""

__version__ = "0.2.0"

# What desktops know the app by. It has to name a domain, and this one is reserved, so it is nobody's.
APP_ID = "org.example.Towpath"
