"""What the user has seen, opened and starred."""

from collections.abc import Iterable
from sqlite3 import Connection

from towpath.model.stories import Place, View
from towpath.store import settings
from towpath.store.columns import listed
from towpath.store.pages import Selection

_THESE = "id IN (SELECT value FROM json_each(?))"


def set_seen(db: Connection, story_ids: Iterable[int], seen: bool) -> None:
    db.execute(
        f"UPDATE stories SET seen = ?, opened = opened AND ? WHERE {_THESE}", (seen, seen, listed(story_ids))
    )


def set_opened(db: Connection, story_id: int) -> None:
    db.execute("UPDATE stories SET seen = 1, opened = 1 WHERE id = ?", (story_id,))


def set_starred(db: Connection, story_id: int, starred: bool) -> None:
    db.execute("UPDATE stories SET starred = ? WHERE id = ?", (starred, story_id))


def see_all(db: Connection, view: View, up_to: Place | None) -> int:
    """Returns the number by which `unsee_all` takes it back."""
    batch: int = (settings.get(db, "marks.batch") or 1) + 1
    settings.put(db, "marks.batch", batch)
    chosen = Selection(db, view, below=up_to and up_to._replace(story_id=up_to.story_id + 1))
    db.execute(
        f"UPDATE stories AS s SET seen = ? WHERE seen = 0 AND {chosen.where}", (batch, *chosen.parameters)
    )
    return batch


def unsee_all(db: Connection, batch: int) -> None:
    db.execute("UPDATE stories SET seen = 0 WHERE seen = ?", (batch,))


def unseen_counts(db: Connection, most: int) -> dict[int, int]:
    rows = db.execute(
        """SELECT id, (SELECT count(*) FROM (
               SELECT 1 FROM stories INDEXED BY stories_unseen WHERE feed_id = feeds.id AND seen = 0 LIMIT ?
           )) FROM feeds WHERE removed_at IS NULL""",
        (most,),
    )
    return {feed_id: count for feed_id, count in rows if count}


def newest_shown(db: Connection) -> Place | None:
    stored = settings.get(db, "marks.newest_shown")
    return Place(*stored) if stored else None


def note_shown(db: Connection, place: Place) -> None:
    settings.put(db, "marks.newest_shown", max(place, newest_shown(db) or place))


def save_preview(db: Connection, story_id: int, summary: str, picture: str | None) -> None:
    """An empty summary leaves the one that is there, and the feed's own picture always stays."""
    db.execute(
        """UPDATE stories SET previewed = 1, picture = ifnull(picture, :picture),
               summary = iif(:summary = '', summary, :summary) WHERE id = :id""",
        {"id": story_id, "summary": summary, "picture": picture},
    )
