"""The decisions that make the river, with no I/O."""
