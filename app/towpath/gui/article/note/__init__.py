"""The user's note on the open story."""
