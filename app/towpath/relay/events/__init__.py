"""The log of events that clients read."""
