"""Format 2: seen marks and stars."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
