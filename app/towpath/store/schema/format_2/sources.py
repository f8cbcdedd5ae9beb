"""Format 2: the kind of each source."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
