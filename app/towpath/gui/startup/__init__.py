"""The steps of a launch, and the windows that are shown before a library is open."""
