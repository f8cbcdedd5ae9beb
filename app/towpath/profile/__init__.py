"""A profile's files other than the database: paths, locks, passwords and images."""
