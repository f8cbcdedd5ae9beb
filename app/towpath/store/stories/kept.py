"""The one definition of the stories that the user wants kept: those with a star, a label or a note.

Retention, unsubscribing, tombstones, merging feeds and publishers' edits all spare them, and daily backups
and exports hold them.
"""

from sqlite3 import Connection

_STARRED = "SELECT id AS story_id FROM stories WHERE starred"
_LABELLED = "SELECT story_id FROM story_labels"
_NOTED = "SELECT story_id FROM notes"

# A story is listed once for each reason.
KEPT_IDS = f"{_STARRED} UNION ALL {_LABELLED} UNION ALL {_NOTED}"


def kept_condition(id_column: str) -> str:
    """SQL that is true if the story is kept. Name the column with its table, as in `stories.id`."""
    tests = (
        f"EXISTS (SELECT 1 FROM ({reason}) AS kept WHERE kept.story_id = {id_column})"
        for reason in (_STARRED, _LABELLED, _NOTED)
    )
    return f"({' OR '.join(tests)})"


def is_kept(db: Connection, story_id: int) -> bool:
    return bool(db.execute(f"SELECT {kept_condition(':id')}", {"id": story_id}).fetchone()[0])
