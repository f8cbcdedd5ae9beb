"""Feeds that the relay fetches once for all its clients."""
