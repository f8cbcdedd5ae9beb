"""Dialogs for saved rivers, mutes and alerts."""
