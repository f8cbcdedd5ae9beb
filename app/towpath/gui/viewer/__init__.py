"""The image viewer, and the playing of animations."""
