"""Deciding what may leave the computer."""
