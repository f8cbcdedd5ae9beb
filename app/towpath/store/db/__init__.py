"""The database itself: connections, threads, opening, migrations and errors."""
