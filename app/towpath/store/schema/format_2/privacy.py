"""Format 2: what may leave the computer."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
