"""Reading the kept stories, including those that are muted or whose feed is unsubscribed."""

from collections.abc import Iterable
from sqlite3 import Connection

from towpath.model.stories import KeptStory
from towpath.store.db.columns import listed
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


def older_imports(db: Connection, latest: int) -> set[int]:
    """Return the kept stories that came from an import and that no feed has listed, except the `latest`."""
    rows = db.execute(
        f"""SELECT id FROM stories CROSS JOIN provisional_stories ON story_id = id
            WHERE id IN ({KEPT_IDS}) AND imported
            ORDER BY ifnull(starred_at, dated) DESC, id DESC LIMIT -1 OFFSET ?""",
        (latest,),
    )
    return {row[0] for row in rows}


def all_ids(db: Connection) -> list[int]:
    """Return the starred stories, latest star first, and then the other kept ones, newest first."""
    rows = db.execute(
        f"SELECT id FROM stories WHERE id IN ({KEPT_IDS}) ORDER BY starred_at DESC, dated DESC, id DESC"
    )
    return [row[0] for row in rows]


def with_texts(db: Connection, story_ids: list[int]) -> list[KeptStory]:
    """Return those of the stories that exist, in the same order."""
    stories = {story.id: story for story in river_pages.by_ids(db, story_ids)}
    bodies, whole = river_pages.bodies(db, story_ids), full_texts.of(db, story_ids)
    rows = db.execute(
        """SELECT identities.id, raw_id, site_url FROM json_each(?) AS wanted
           CROSS JOIN identities ON identities.id = wanted.value CROSS JOIN feeds ON feeds.id = feed_id
           ORDER BY wanted.key""",
        (listed(story_ids),),
    )
    return [
        KeptStory(stories[story_id], bodies.get(story_id, ""), whole.get(story_id), guid, site_url)
        for story_id, guid, site_url in rows
        if story_id in stories
    ]
