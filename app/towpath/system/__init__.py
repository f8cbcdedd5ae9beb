"""Operating-system integration without Qt: the launcher, autostart, the log and the single-instance lock."""
