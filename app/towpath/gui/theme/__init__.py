"""Colours, fonts, icons and the style of ordinary widgets."""
