"""The ways to draw a story in the river. `base.py` says what a layout provides."""
