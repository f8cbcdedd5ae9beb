"""Living on the desktop: the tray, notifications, later launches, errors and the way out."""
