"""The database itself: connections, threads, locks, migrations and errors."""
