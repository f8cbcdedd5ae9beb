"""The pane that shows the open story."""
