"""Towpath as a program among others: its launcher, its log, its one instance. No Qt."""
