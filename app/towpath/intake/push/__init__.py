"""The app's side of the relay."""
