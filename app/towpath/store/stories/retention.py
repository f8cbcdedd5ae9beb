"""Removing stories, a few at a time, and giving their space back."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.backups import Removal
from towpath.model.stories import to_millis
from towpath.store import clock_record
from towpath.store.db import settings
from towpath.store.db.columns import listed
from towpath.store.feeds import reading_lists
from towpath.store.search import index
from towpath.store.stories import mutations
from towpath.store.stories.kept import KEPT_IDS, kept_condition

STORIES_AT_ONCE = 100
PAGES_AT_ONCE = 500
INDEX_PAGES_AT_ONCE = 150
KEYS_AT_ONCE = 5000
# A sweep reads the whole index, so it waits until this share of the stories has been removed.
WORTH_SWEEPING = 0.05

_UNSWEPT = "retention.unswept"  # how many stories have been removed since the last sweep
_UNSWEPT_BEFORE = "retention.unswept_before"  # they are all dated before this
_ANY_DATE = 2**62
# An undated story sorts last however new it is, so its arrival time counts instead.
# After :reliable the clock may have been slow, so there only a story's own date can make it expire.
_IS_EXPIRED = (
    "at < :before AND ((at > 0 AND (at < :reliable OR published <= arrived)) OR arrived < :reliable)"
)
_EXPIRED_IN_FEED = f"FROM stories INDEXED BY stories_in_feed WHERE feed_id = :feed AND {_IS_EXPIRED}"
_KEEPS_FOR_DAYS = "removed_at IS NULL AND ifnull(keep_days, :overall) = :days"  # of a feed


class Batch(NamedTuple):
    days: int  # for how long their feeds retain stories
    story_ids: str  # as JSON, which takes little memory


def cutoffs(db: Connection, now: datetime, overall: int | None) -> dict[int, int]:
    """By feed, the time before which stories expire."""
    rows = db.execute("SELECT id, ifnull(keep_days, ?) FROM feeds WHERE removed_at IS NULL", (overall,))
    return {feed_id: cutoff(now, days) for feed_id, days in rows if days}


def cutoff(now: datetime, days: int) -> int:
    return to_millis(now - timedelta(days=days))


def overall_days(db: Connection) -> int | None:
    days: int | None = settings.get(db, "preference.keep_days")
    return days


def estimate(db: Connection, cutoff_times: Mapping[int, int]) -> Removal:
    # Kept stories are counted apart, so that the others can be counted in the index alone.
    kept = defaultdict(list)
    for feed_id, story_id in db.execute(f"SELECT feed_id, id FROM stories WHERE id IN ({KEPT_IDS})"):
        kept[feed_id].append(story_id)
    count = 0
    for feed_id, before in cutoff_times.items():
        count += db.execute(
            f"""SELECT (SELECT count(*) {_EXPIRED_IN_FEED}) - count(*) FROM stories NOT INDEXED
                WHERE id IN (SELECT value FROM json_each(:kept)) AND {_IS_EXPIRED}""",
            _expiry_values(db, before) | {"feed": feed_id, "kept": listed(kept[feed_id])},
        ).fetchone()[0]
    # Each table and index takes a page however empty it is.
    fixed = db.execute("SELECT count(*) FROM sqlite_schema WHERE rootpage").fetchone()[0]
    size = (_pragma(db, "page_count") - fixed) * _pragma(db, "page_size")
    return Removal(count, count and size * count // _stories(db))


def expired(db: Connection, now: datetime) -> list[Batch]:
    """List the expired stories in order of id, so that deleting a batch rewrites few pages."""
    overall = overall_days(db)
    periods = db.execute(
        "SELECT DISTINCT ifnull(keep_days, ?) AS days FROM feeds WHERE removed_at IS NULL AND days",
        (overall,),
    )
    batches = []
    for (days,) in periods.fetchall():
        rows = db.execute(
            f"""SELECT id FROM stories INDEXED BY stories_in_feed
                WHERE feed_id IN (SELECT id FROM feeds WHERE {_KEEPS_FOR_DAYS}) AND {_IS_EXPIRED}
                AND id NOT IN ({KEPT_IDS}) ORDER BY id""",
            _expiry_values(db, cutoff(now, days)) | {"overall": overall, "days": days},
        )
        while some := rows.fetchmany(STORIES_AT_ONCE):
            batches.append(Batch(days, listed(row[0] for row in some)))
    return batches


def prune(db: Connection, batch: Batch, now: datetime) -> int:
    """Delete a batch of expired stories. Their identities stay, so that they never return as new."""
    # Each is tested again, as the user may have kept it or changed the setting since it was listed.
    before = cutoff(now, batch.days)
    rows = db.execute(
        f"""SELECT id FROM stories NOT INDEXED
            WHERE id IN (SELECT value FROM json_each(:ids)) AND {_IS_EXPIRED}
            AND EXISTS (SELECT 1 FROM feeds WHERE id = feed_id AND {_KEEPS_FOR_DAYS})
            AND NOT {kept_condition("stories.id")}""",
        _expiry_values(db, before)
        | {"overall": overall_days(db), "days": batch.days, "ids": batch.story_ids},
    )
    story_ids = [row[0] for row in rows]
    index.remove(db, story_ids)
    db.execute("DELETE FROM stories WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),))
    return _count_removed(db, story_ids, before)


def feeds_to_purge(db: Connection, before: datetime) -> list[int]:
    """The feeds that the user unsubscribed from before then, except those with only kept stories left."""
    rows = db.execute(
        f"""SELECT id FROM feeds WHERE removed_at < ? AND NOT removed_by_sync AND (
               NOT EXISTS (SELECT 1 FROM identities WHERE feed_id = feeds.id)
               OR EXISTS (SELECT 1 FROM identities
                          WHERE feed_id = feeds.id AND NOT {kept_condition("identities.id")}))""",
        (to_millis(before),),
    )
    return [row[0] for row in rows]


def purge_some(db: Connection, feed_id: int, before: datetime) -> int:
    """Delete a batch of an unsubscribed feed's stories, and the feed itself once it has none."""
    if not db.execute(
        "SELECT 1 FROM feeds WHERE id = ? AND removed_at < ? AND NOT removed_by_sync",
        (feed_id, to_millis(before)),
    ).fetchone():
        return 0
    rows = db.execute(
        f"SELECT id FROM identities WHERE feed_id = ? AND NOT {kept_condition('identities.id')} LIMIT ?",
        (feed_id, STORIES_AT_ONCE),
    )
    story_ids = [row[0] for row in rows]
    mutations.forget(db, story_ids)
    reading_lists.block_readding(db, feed_id)
    # The row stays while a sync server has the feed, so that a sync can save its stars and then remove it.
    db.execute(
        """DELETE FROM feeds WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM identities WHERE feed_id = ?1)
           AND NOT EXISTS (SELECT 1 FROM sync_feeds WHERE feed_id = ?1)""",
        (feed_id,),
    )
    return _count_removed(db, story_ids, _ANY_DATE)


def needs_sweeping(db: Connection) -> bool:
    unswept = settings.get(db, _UNSWEPT)
    return bool(unswept and unswept >= WORTH_SWEEPING * _stories(db))


def sweep_some_keys(db: Connection, first: int) -> int | None:
    """Delete the duplicate keys of removed stories, from key `first`. Returns the key to continue from."""
    row = db.execute(
        "SELECT key FROM twin_keys WHERE key >= ? ORDER BY key LIMIT 1 OFFSET ?", (first, KEYS_AT_ONCE)
    )
    last: int = (row.fetchone() or [2**63 - 1])[0]
    db.execute(
        """DELETE FROM twin_keys WHERE key BETWEEN ? AND ? AND dated < ?
           AND NOT EXISTS (SELECT 1 FROM stories WHERE id = story_id)""",
        (first, last, settings.get(db, _UNSWEPT_BEFORE) or _ANY_DATE),
    )
    return last + 1 if last < 2**63 - 1 else None


def merge_some_index(db: Connection, *, starting: bool) -> bool:
    """Merge some FTS5 segments, which frees the space of deleted stories. Returns False when done.

    FTS5 stops only between words, so a step that meets one of the commonest words takes longer.
    """
    before = db.total_changes
    db.execute(
        "INSERT INTO search (search, rank) VALUES ('merge', ?)",
        (-INDEX_PAGES_AT_ONCE if starting else INDEX_PAGES_AT_ONCE,),
    )
    return db.total_changes - before > 1


def note_swept(db: Connection) -> None:
    settings.put(db, _UNSWEPT, None)
    settings.put(db, _UNSWEPT_BEFORE, None)


def is_slack(db: Connection) -> bool:
    """Whether enough pages are free to be worth releasing. A few would soon be used again."""
    return _pragma(db, "freelist_count") > max(PAGES_AT_ONCE, WORTH_SWEEPING * _pragma(db, "page_count"))


def release_some_pages(db: Connection) -> int:
    free = _pragma(db, "freelist_count")
    for _page in range(min(free, PAGES_AT_ONCE)):
        db.execute("PRAGMA incremental_vacuum(1)").close()  # Python runs only the first step of a larger one
    return free - _pragma(db, "freelist_count")


def _expiry_values(db: Connection, before: int) -> dict[str, object]:
    clock = clock_record.stored_record(db)
    reliable = min(before, clock.jumped_from) if clock and clock.jumped_to >= before else before
    return {"before": before, "reliable": reliable}


def _count_removed(db: Connection, story_ids: list[int], dated_before: int) -> int:
    if story_ids:
        settings.put(db, _UNSWEPT, (settings.get(db, _UNSWEPT) or 0) + len(story_ids))
        settings.put(db, _UNSWEPT_BEFORE, max(settings.get(db, _UNSWEPT_BEFORE) or 0, dated_before))
    return len(story_ids)


def _stories(db: Connection) -> int:
    count: int = db.execute("SELECT count(*) FROM stories").fetchone()[0]
    return count


def _pragma(db: Connection, name: str) -> int:
    value: int = db.execute(f"PRAGMA {name}").fetchone()[0]
    return value
