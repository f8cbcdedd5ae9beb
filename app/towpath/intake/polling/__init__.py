"""Fetching feeds on a schedule or on request."""
