"""Format 2: the earlier versions of edited stories."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
