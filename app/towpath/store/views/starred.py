"""The starred stories, all of them, whatever is muted or unsubscribed."""

from sqlite3 import Connection

from towpath.model.stories import Starred
from towpath.store.stories import full_texts
from towpath.store.stories.kept import KEPT_IDS
from towpath.store.views import river_pages


def editions(db: Connection) -> dict[int, str]:
    """For each kept story's id, a text that changes whenever the story's pictures may have."""
    rows = db.execute(
        f"""SELECT s.id, revision, picture, enclosures, feeds.private, length(bodies.html),
                   length(full_texts.html)
            FROM stories AS s CROSS JOIN identities USING (id) CROSS JOIN feeds ON feeds.id = s.feed_id
            LEFT JOIN bodies ON bodies.id = s.id LEFT JOIN full_texts ON full_texts.id = s.id
            WHERE s.id IN ({KEPT_IDS})"""
    )
    return {row[0]: repr(row[1:]) for row in rows}


def with_texts(db: Connection, story_ids: list[int] | None = None) -> list[Starred]:
    """Those stories, or else all the starred ones. Newest first."""
    if story_ids is None:
        story_ids = [row[0] for row in db.execute("SELECT id FROM stories WHERE starred")]
    bodies, whole = river_pages.bodies(db, story_ids), full_texts.of(db, story_ids)
    return [
        Starred(each, bodies.get(each.id, ""), whole.get(each.id))
        for each in river_pages.by_ids(db, story_ids)
    ]
