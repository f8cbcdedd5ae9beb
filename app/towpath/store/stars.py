"""The starred stories, all of them, whatever is muted or unsubscribed."""

from sqlite3 import Connection

from towpath.model.stories import Starred
from towpath.store import full_texts, pages


def editions(db: Connection) -> dict[int, str]:
    """By story id, a text that changes whenever the story's pictures may have."""
    rows = db.execute(
        """SELECT s.id, revision, picture, feeds.private, length(html) FROM stories AS s
           CROSS JOIN identities USING (id) CROSS JOIN feeds ON feeds.id = s.feed_id
           LEFT JOIN full_texts ON full_texts.id = s.id WHERE starred"""
    )
    return {row[0]: repr(row[1:]) for row in rows}


def with_texts(db: Connection, story_ids: list[int] | None = None) -> list[Starred]:
    """Newest first."""
    story_ids = list(editions(db)) if story_ids is None else story_ids
    bodies, whole = pages.bodies(db, story_ids), full_texts.of(db, story_ids)
    return [
        Starred(each, bodies.get(each.id, ""), whole.get(each.id)) for each in pages.by_ids(db, story_ids)
    ]
