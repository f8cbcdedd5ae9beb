"""What the user has seen, opened and starred."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import WHOLE_RIVER, Place, PlaceRange, View, to_millis
from towpath.model.versions import Version
from towpath.store.db import settings
from towpath.store.db.columns import listed, moment
from towpath.store.search import index
from towpath.store.search.compiler import Compiler, id_list
from towpath.store.search.mutes import muted
from towpath.store.stories import versions
from towpath.store.views.selection import Selection


def _with_duplicates(select: str) -> str:
    """SQL for the selected stories and their duplicates, which are marked as seen together."""
    return f"""id IN (
        WITH these AS MATERIALIZED ({select}) SELECT id FROM these
        UNION ALL SELECT other.id FROM these CROSS JOIN stories AS other USING (twin_of)
    )"""


def set_seen(db: Connection, story_ids: Iterable[int], seen: bool) -> list[int]:
    """Return the ids of the stories that were marked, duplicates included."""
    these = _with_duplicates("SELECT id, twin_of FROM stories WHERE id IN (SELECT value FROM json_each(?2))")
    rows = db.execute(
        f"UPDATE stories SET seen = ?1, seen_batch = NULL, opened = opened AND ?1 WHERE {these} RETURNING id",
        (seen, listed(story_ids)),
    )
    return [row[0] for row in rows]


def set_opened(db: Connection, story_id: int) -> list[int]:
    marked = set_seen(db, [story_id], True)
    db.execute(f"UPDATE stories SET opened = 1 WHERE id IN ({id_list(marked)})")
    return marked


def set_starred(db: Connection, story_ids: Iterable[int], starred: bool, now: datetime) -> None:
    db.execute(
        """UPDATE stories SET starred = :starred, starred_at = iif(:starred, :now, NULL)
           WHERE starred != :starred AND id IN (SELECT value FROM json_each(:ids))""",
        {"starred": starred, "now": to_millis(now), "ids": listed(story_ids)},
    )


def unstar(db: Connection, story_id: int) -> datetime | None:
    """Return when the story had been starred, if it was."""
    row = db.execute("SELECT starred_at FROM stories WHERE id = ?", (story_id,)).fetchone()
    db.execute("UPDATE stories SET starred = 0, starred_at = NULL WHERE id = ?", (story_id,))
    return moment(row[0]) if row else None


def star_version(db: Connection, story_id: int, version: Version, now: datetime) -> None:
    """Star the story as the user read it, even if an edit has replaced that version since."""
    versions.make_current(db, story_id, version)
    set_starred(db, [story_id], True, now)


def new_batch(db: Connection) -> int:
    """Return a number for stories that are marked together, which `unsee_all` takes to undo that."""
    batch: int = (settings.get(db, "marks.batch") or 1) + 1
    settings.put(db, "marks.batch", batch)
    return batch


def see_all(db: Connection, view: View, now: datetime, span: PlaceRange, before: datetime | None) -> int:
    """Mark a view's stories in `span` as seen, or only those dated before `before`. Returns the batch."""
    batch, (newest, oldest) = new_batch(db), span
    chosen = Selection(
        db,
        replace(view, only_unseen=True),
        now,
        below=newest._replace(story_id=newest.story_id + 1),
        above=None if oldest == WHOLE_RIVER.oldest else oldest._replace(story_id=oldest.story_id - 1),
    )
    # A late arrival is placed above its date, so the place would not tell its age.
    old = f"AND s.dated < {chosen.bind(to_millis(before))}" if before else ""
    these = _with_duplicates(f"SELECT s.id, s.twin_of FROM {chosen.table} WHERE {chosen.where} {old}")
    db.execute(
        f"UPDATE stories SET seen = 1, seen_batch = {chosen.bind(batch)} WHERE +seen = 0 AND {these}",
        chosen.parameters,
    )
    return batch


def unsee_all(db: Connection, batch: int) -> None:
    db.execute("UPDATE stories SET seen = 0, seen_batch = NULL WHERE seen_batch = ?", (batch,))


def unseen_counts(
    db: Connection, now: datetime, most: int, story_ids: Iterable[int] | None
) -> dict[int, int]:
    """Count up to `most` by feed id: for all feeds that have any, or for each feed of those stories."""
    compiler, only = Compiler(db), ""
    if story_ids is not None:
        only = f"AND id IN (SELECT feed_id FROM stories WHERE id IN ({id_list(story_ids)}))"
    rows = db.execute(
        f"""SELECT id, (SELECT count(*) FROM (
                SELECT 1 FROM stories AS s INDEXED BY stories_unseen_in_feed
                WHERE feed_id = feeds.id AND seen = 0 AND NOT ({muted(db, compiler, now).sql.format(s="s")})
                LIMIT {compiler.bind(most)}
            )) FROM feeds WHERE removed_at IS NULL {only}""",
        compiler.parameters,
    )
    return {feed_id: count for feed_id, count in rows if count or only}


def newest_shown(db: Connection) -> Place | None:
    stored = settings.get(db, "marks.newest_shown")
    return Place(*stored) if stored else None


def note_shown(db: Connection, place: Place) -> None:
    set_newest_shown(db, max(place, newest_shown(db) or place))


def set_newest_shown(db: Connection, place: Place | None) -> None:
    settings.put(db, "marks.newest_shown", place)


def save_preview(db: Connection, story_id: int, summary: str, image: str | None) -> None:
    """An empty summary leaves the stored one. The feed's own image is never replaced."""
    index.remove(db, [story_id])
    db.execute(
        """UPDATE stories SET previewed = 1, picture = ifnull(picture, :picture),
               summary = iif(:summary = '', summary, :summary) WHERE id = :id""",
        {"id": story_id, "summary": summary, "picture": image},
    )
    index.add(db, story_id)
