"""Format 2: seen marks and stars."""

from towpath.store.db.migrations import Migration

STEPS: Migration = (
    """
    -- The number of the "Mark all seen" that saw it, for undo. Format 1 had that number in `seen`.
    ALTER TABLE stories ADD COLUMN seen_batch INTEGER;
    UPDATE stories SET seen = 1 WHERE seen > 1;

    -- NULL unless it is starred. Format 1 did not record it, so old stars get the earliest time possible.
    ALTER TABLE stories ADD COLUMN starred_at INTEGER;
    UPDATE stories SET starred_at = arrived WHERE starred;
    """,
)
