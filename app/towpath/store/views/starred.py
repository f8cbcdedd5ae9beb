"""Reading the starred stories, including those that are muted or whose feed is unsubscribed."""

from collections.abc import Iterable
from sqlite3 import Connection

from towpath.model.stories import Starred
from towpath.store.search.compiler import id_list
from towpath.store.stories import full_texts
from towpath.store.stories.kept import KEPT_IDS
from towpath.store.views import river_pages


def fingerprints(db: Connection, story_ids: Iterable[int] | None) -> dict[int, str]:
    """For the kept stories among `story_ids`, or all: a text that changes whenever their images may have."""
    only = "" if story_ids is None else f"AND s.id IN ({id_list(story_ids)})"
    rows = db.execute(
        f"""SELECT s.id, revision, picture, enclosures, feeds.private, length(bodies.html),
                   length(full_texts.html)
            FROM stories AS s CROSS JOIN identities USING (id) CROSS JOIN feeds ON feeds.id = s.feed_id
            LEFT JOIN bodies ON bodies.id = s.id LEFT JOIN full_texts ON full_texts.id = s.id
            WHERE s.id IN ({KEPT_IDS}) {only}"""
    )
    return {row[0]: repr(row[1:]) for row in rows}


def with_texts(db: Connection, story_ids: list[int] | None = None) -> list[Starred]:
    """Return those stories, or else all the starred ones, with their texts and newest first."""
    if story_ids is None:
        story_ids = [row[0] for row in db.execute("SELECT id FROM stories WHERE starred")]
    bodies, whole = river_pages.bodies(db, story_ids), full_texts.of(db, story_ids)
    return [
        Starred(each, bodies.get(each.id, ""), whole.get(each.id))
        for each in river_pages.by_ids(db, story_ids)
    ]
