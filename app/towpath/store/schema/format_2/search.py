"""Format 2: the search index and mutes."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
