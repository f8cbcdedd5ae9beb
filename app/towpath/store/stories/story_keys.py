"""The keys by which stories are paired with a sync server's items."""

from collections.abc import Collection
from sqlite3 import Connection

from towpath.logic.identity.pairing import NEAR_SECONDS, Keys, title_key
from towpath.store.db.columns import listed


def resembling(db: Connection, feed_id: int, items: Collection[Keys]) -> dict[int, Keys]:
    """The feed's stories that are close to an item in link or date. A pruned story has no title left."""
    dates = [each.date for each in items if each.date is not None]
    any_date = any(each.may_be_undated for each in items)
    rows = db.execute(
        """SELECT id, i.link, ifnull(i.stable_link, i.link), stories.title, i.date / 1000
           FROM identities AS i LEFT JOIN stories USING (id)
           WHERE i.feed_id = :feed AND (:any_date OR i.date IS NULL OR i.date / 1000 BETWEEN :first AND :last
               OR i.link IN (SELECT value FROM json_each(:links))
               OR i.stable_link IN (SELECT value FROM json_each(:links)))""",
        {
            "feed": feed_id,
            "any_date": any_date,
            "first": min(dates, default=0) - NEAR_SECONDS,
            "last": max(dates, default=0) + NEAR_SECONDS,
            "links": listed({link for each in items for link in (each.link, each.stable_link)}),
        },
    )
    return {
        story_id: Keys(link, stable_link, title_key(title), date)
        for story_id, link, stable_link, title, date in rows
    }
