"""Format 2: the earlier versions of edited stories."""

from towpath.store.db.migrations import Migration

STEPS: Migration = (
    """
    -- A story's versions other than the one in `stories`, with the same columns for their content.
    CREATE TABLE versions (
        id INTEGER PRIMARY KEY,
        story_id INTEGER NOT NULL REFERENCES stories ON DELETE CASCADE,
        kind TEXT NOT NULL,  -- newer, gutted or kept
        previewed INTEGER NOT NULL,
        media INTEGER NOT NULL,
        published INTEGER,
        updated INTEGER,
        title TEXT,
        link TEXT,
        author TEXT,
        summary TEXT NOT NULL,
        categories TEXT,
        enclosures TEXT,
        comments_link TEXT,
        picture TEXT,
        place_name TEXT,
        html BLOB NOT NULL  -- packed, as in `bodies`
    );
    CREATE INDEX versions_of_story ON versions (story_id);
    """,
)
