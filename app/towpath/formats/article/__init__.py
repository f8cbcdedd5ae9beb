"""Turning sanitised HTML into the blocks that the window lays out."""
