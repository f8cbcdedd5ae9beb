"""Sync with a Google Reader account: signing in, the preview, and when to sync."""
