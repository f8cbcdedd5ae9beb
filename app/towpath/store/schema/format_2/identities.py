"""Format 2: how stories are recognised."""

import struct
from sqlite3 import Connection

from towpath.store.db.migrations import Migration


def _note_markup(db: Connection) -> None:
    """Format 1 kept the markup hash of each entry that a feed last listed, to skip it by."""
    for feed_id, pairs in db.execute("SELECT feed_id, stories FROM poll_states"):
        db.executemany(
            "UPDATE identities SET markup = ? WHERE id = ? AND +feed_id = ?",
            [(markup, story_id, feed_id) for markup, story_id in struct.iter_unpack("<qq", pairs)],
        )


STEPS: Migration = (
    """
    -- These are filled in for an older story when its feed next lists it.
    ALTER TABLE identities ADD COLUMN raw_id TEXT;
    ALTER TABLE identities ADD COLUMN stable_guid INTEGER;
    ALTER TABLE identities ADD COLUMN stable_link INTEGER;
    ALTER TABLE identities ADD COLUMN text INTEGER;
    ALTER TABLE identities ADD COLUMN media INTEGER;
    ALTER TABLE identities ADD COLUMN markup INTEGER;
    ALTER TABLE identities ADD COLUMN parser INTEGER NOT NULL DEFAULT 0;
    """,
    _note_markup,
    """
    CREATE INDEX identities_by_stable_guid ON identities (feed_id, stable_guid) WHERE stable_guid != guid;
    CREATE INDEX identities_by_stable_link ON identities (feed_id, stable_link) WHERE stable_link != link;
    CREATE INDEX identities_by_text ON identities (feed_id, ifnull(text, media)) WHERE title IS NULL;
    CREATE INDEX identities_by_date ON identities (feed_id, date) WHERE date IS NOT NULL;
    CREATE INDEX identities_by_markup ON identities (feed_id, markup) WHERE markup IS NOT NULL;
    """,
)
