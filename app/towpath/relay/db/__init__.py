"""The relay's database, in SQLite or PostgreSQL."""
