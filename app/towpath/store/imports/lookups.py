"""Finding the feeds that imported stories belong to, and the stories that they may be."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.identity.fingerprints import id_hash
from towpath.model.stories import to_millis
from towpath.store.db.columns import listed
from towpath.store.feeds import feeds, moves

# The URL of the feed that holds the stories that name none. It is never subscribed to.
NO_FEED = "https://imported.invalid/"


class Home(NamedTuple):
    """The feed that some imported stories belong to."""

    id: int | None  # None if the library has no row for it
    followed: bool


class StoredMarks(NamedTuple):
    seen: bool
    starred: bool


def homes(db: Connection, urls: Iterable[str]) -> dict[str, Home]:
    """A followed feed is also found by its former or next URL, or by one that differs in https, www or /."""
    followed = dict(db.execute("SELECT id, url FROM feeds WHERE removed_at IS NULL").fetchall())
    loosely = {id_hash(url.removesuffix("/")): feed_id for feed_id, url in followed.items()}

    def home(url: str) -> Home:
        exact = feeds.id_at(db, url)
        if exact in followed:
            return Home(exact, followed=True)
        other = moves.arriving_at(db, url) or loosely.get(id_hash(url.removesuffix("/")))
        return Home(other or exact, followed=other is not None)

    return {url: home(url or NO_FEED) for url in urls}


def add_unfollowed(db: Connection, url: str, title: str | None, site_url: str | None, now: datetime) -> int:
    """Add a feed as an unsubscribed one, which is never fetched and keeps only its kept stories."""
    feed_id: int = db.execute(
        """INSERT INTO feeds (url, publisher_title, site_url, trusted, added_at, removed_at)
           VALUES (?1, ?2, ?3, 0, ?4, ?4) RETURNING id""",
        (url, title, site_url, to_millis(now)),
    ).fetchall()[0][0]
    return feed_id


def stories_by_link(db: Connection, stable_links: Iterable[int]) -> dict[int | None, list[int]]:
    """Return the ids of any feed's stories with those links. This reads every identity, so call it once."""
    found = defaultdict[int | None, list[int]](list)
    for link, story_id in db.execute(
        """SELECT ifnull(stable_link, link), id FROM identities
           WHERE ifnull(stable_link, link) IN (SELECT value FROM json_each(?))""",
        (listed(stable_links),),
    ):
        found[link].append(story_id)
    return dict(found)


def feed_ids(db: Connection, story_ids: Iterable[int]) -> dict[int, int]:
    """Return each story's feed. Those not pruned come first, and of them those whose feed is followed."""
    rows = db.execute(
        """SELECT i.id, i.feed_id FROM identities AS i CROSS JOIN feeds ON feeds.id = i.feed_id
           LEFT JOIN stories ON stories.id = i.id WHERE i.id IN (SELECT value FROM json_each(?))
           ORDER BY stories.id IS NULL, removed_at IS NOT NULL, i.id""",
        (listed(story_ids),),
    )
    return dict(rows.fetchall())


def stored_marks(db: Connection, story_ids: Iterable[int | None]) -> dict[int, StoredMarks]:
    """Pruned stories are left out."""
    rows = db.execute(
        "SELECT id, seen, starred FROM stories WHERE id IN (SELECT value FROM json_each(?))",
        (listed(story_ids),),
    )
    return {story_id: StoredMarks(bool(seen), bool(starred)) for story_id, seen, starred in rows}
