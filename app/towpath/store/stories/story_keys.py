"""The keys by which stories are paired with a sync server's items and with imported stories."""

from collections.abc import Collection, Iterable
from sqlite3 import Connection

from towpath.logic.identity.fingerprints import digest
from towpath.logic.identity.pairing import NEAR_SECONDS, Keys, title_key
from towpath.store.db.columns import listed


def resembling(db: Connection, feed_id: int, items: Collection[Keys]) -> dict[int, Keys]:
    """The feed's stories that are close to an item in link or date, or that were imported with its guid."""
    dates = [each.date for each in items if each.date is not None]
    return _where(
        db,
        """i.feed_id = :feed AND (:any_date OR i.date IS NULL OR i.date / 1000 BETWEEN :first AND :last
               OR i.link IN (SELECT value FROM json_each(:links))
               OR i.stable_link IN (SELECT value FROM json_each(:links))
               OR p.guid IN (SELECT value FROM json_each(:guids)))""",
        feed=feed_id,
        any_date=any(each.may_be_undated for each in items),
        first=min(dates, default=0) - NEAR_SECONDS,
        last=max(dates, default=0) + NEAR_SECONDS,
        links=listed({link for each in items for link in (each.link, each.stable_link)}),
        guids=listed({each.guid for each in items}),
    )


def by_ids(db: Connection, story_ids: Iterable[int]) -> dict[int, Keys]:
    return _where(db, "id IN (SELECT value FROM json_each(:ids))", ids=listed(story_ids))


def _where(db: Connection, condition: str, **values: object) -> dict[int, Keys]:
    """A pruned story has no title left."""
    rows = db.execute(
        f"""SELECT id, i.link, ifnull(i.stable_link, i.link), stories.title, i.date / 1000, raw_id, p.guid,
                   i.text
            FROM identities AS i LEFT JOIN stories USING (id)
            LEFT JOIN provisional_stories AS p ON story_id = id WHERE {condition}""",
        values,
    )
    return {
        story_id: Keys(
            link, stable_link, title_key(title), date, guid=digest(raw_id) if raw_id else guid, text=text
        )
        for story_id, link, stable_link, title, date, raw_id, guid, text in rows
    }
