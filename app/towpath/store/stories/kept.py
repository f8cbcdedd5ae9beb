"""The one definition of the stories that the user wants kept.

Retention, unsubscribing, tombstones, merging feeds and publishers' edits all spare them, and daily backups
hold them.
"""

from sqlite3 import Connection

# Another reason to keep a story is one more SELECT here, joined with UNION ALL.
KEPT_IDS = "SELECT id AS story_id FROM stories WHERE starred"


def kept_condition(id_column: str) -> str:
    """SQL that is true if the story is kept. Name the column with its table, as in `stories.id`."""
    return f"EXISTS (SELECT 1 FROM ({KEPT_IDS}) AS kept WHERE kept.story_id = {id_column})"


def is_kept(db: Connection, story_id: int) -> bool:
    return bool(db.execute(f"SELECT {kept_condition('?')}", (story_id,)).fetchone()[0])
