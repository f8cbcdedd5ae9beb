"""Format 2: the kind of each source."""

from towpath.store.db.migrations import Migration

STEPS: Migration = (
    """
    ALTER TABLE feeds ADD COLUMN kind TEXT NOT NULL DEFAULT 'feed';  -- a FeedKind
    UPDATE feeds SET kind = 'firehose' WHERE filter IS NOT NULL;
    """,
)
