"""Format 2: feeds that redirect."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
