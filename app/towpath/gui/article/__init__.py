"""The open story."""
