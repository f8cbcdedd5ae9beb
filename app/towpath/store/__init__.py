"""All the SQL of the desktop app."""
