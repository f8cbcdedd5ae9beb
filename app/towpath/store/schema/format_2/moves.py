"""Format 2: feeds that redirect."""

from towpath.store.db.migrations import Migration

STEPS: Migration = (
    """
    -- Permanent redirects that are followed at each check, but are not yet their feeds' addresses.
    CREATE TABLE redirects (
        feed_id INTEGER PRIMARY KEY REFERENCES feeds ON DELETE CASCADE,
        target TEXT NOT NULL,
        trusted INTEGER NOT NULL,
        first_seen INTEGER NOT NULL,
        last_seen INTEGER NOT NULL,
        observed_seconds REAL NOT NULL,
        merge_declined INTEGER NOT NULL,
        target_wanted INTEGER NOT NULL
    );
    CREATE INDEX redirects_by_target ON redirects (target);
    """,
)
