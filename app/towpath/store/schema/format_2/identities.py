"""Format 2: how stories are recognised."""

from towpath.store.migrations import Migration

STEPS: Migration = ()
