"""Desktop integration: the tray, notifications, later launches, error reports and exit."""
