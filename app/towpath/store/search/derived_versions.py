"""Versions of the data that is computed from stories, and how far each rebuild has got.

A rebuild goes from the newest story to the oldest, one batch per transaction. Its cursor commits with each
batch, so any process can resume it.
"""

from sqlite3 import Connection
from typing import NamedTuple

STORIES_AT_ONCE = 100

Batch = tuple[int, int]  # the first and last of a range of story ids


class Derived(NamedTuple):
    name: str
    version: int  # of the code that computes it

    def is_outdated(self, db: Connection) -> bool:
        """Return whether an older or newer version of the code computed what is stored."""
        row = db.execute("SELECT version FROM derived WHERE name = ?", (self.name,)).fetchone()
        return row is None or row[0] != self.version

    def cursor(self, db: Connection) -> int:
        """Stories with an id below this have yet to be rebuilt. It is 0 when there are none."""
        row = db.execute("SELECT cursor FROM derived WHERE name = ?", (self.name,)).fetchone()
        return row[0] if row else 0

    def is_complete(self, db: Connection) -> bool:
        return not (self.is_outdated(db) or self.cursor(db))

    def restart(self, db: Connection) -> None:
        db.execute(
            "REPLACE INTO derived SELECT ?, ?, ifnull(max(id) + 1, 0) FROM stories", (self.name, self.version)
        )

    def take_batch(self, db: Connection) -> Batch | None:
        """Move the cursor past the next batch, which the caller rebuilds in the same transaction."""
        cursor = self.cursor(db)
        if not cursor or self.is_outdated(db):
            return None
        row = db.execute(
            "SELECT id FROM stories WHERE id < ? ORDER BY id DESC LIMIT 1 OFFSET ?", (cursor, STORIES_AT_ONCE)
        ).fetchone()
        first = row[0] + 1 if row else 0
        db.execute("UPDATE derived SET cursor = ? WHERE name = ?", (first, self.name))
        return first, cursor - 1
