"""Removing stories, a few at a time, and giving their space back."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from sqlite3 import Connection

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
KEYS_AT_ONCE = 5000
# A sweep reads the whole index, so it waits until this share of the stories has been removed.
WORTH_SWEEPING = 0.05

_UNSWEPT = "retention.unswept"
# An undated story sorts last however new it is, so its arrival time counts instead.
# After :reliable the clock may have been slow, so there only a story's own date can make it expire.
_IS_EXPIRED = """feed_id = :feed AND at < :before
    AND ((at > 0 AND (at < :reliable OR published <= arrived)) OR arrived < :reliable)"""
_EXPIRED = f"FROM stories INDEXED BY stories_in_feed WHERE {_IS_EXPIRED}"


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
            f"""SELECT (SELECT count(*) {_EXPIRED}) - count(*) FROM stories NOT INDEXED
                WHERE id IN (SELECT value FROM json_each(:kept)) AND {_IS_EXPIRED}""",
            _expiry_values(db, feed_id, before) | {"kept": listed(kept[feed_id])},
        ).fetchone()[0]
    # Each table and index takes a page however empty it is.
    fixed = db.execute("SELECT count(*) FROM sqlite_schema WHERE rootpage").fetchone()[0]
    size = (_pragma(db, "page_count") - fixed) * _pragma(db, "page_size")
    return Removal(count, count and size * count // _stories(db))


def feeds_to_prune(db: Connection, now: datetime) -> list[int]:
    times = cutoffs(db, now, overall_days(db))
    return [feed_id for feed_id, before in times.items() if _expired(db, feed_id, before)]


def prune_some(db: Connection, feed_id: int, now: datetime) -> int:
    """Delete a batch of expired stories. Their identities stay, so that they never return as new."""
    # The setting is read for each batch, as the user may change it meanwhile.
    row = db.execute(
        "SELECT ifnull(keep_days, ?) FROM feeds WHERE id = ? AND removed_at IS NULL",
        (overall_days(db), feed_id),
    ).fetchone()
    story_ids = _expired(db, feed_id, cutoff(now, row[0])) if row and row[0] else []
    index.remove(db, story_ids)
    db.execute("DELETE FROM stories WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),))
    return _count_removed(db, story_ids)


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
    return _count_removed(db, story_ids)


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
        """DELETE FROM twin_keys WHERE key BETWEEN ? AND ?
           AND NOT EXISTS (SELECT 1 FROM stories WHERE id = story_id)""",
        (first, last),
    )
    return last + 1 if last < 2**63 - 1 else None


def merge_some_index(db: Connection, *, starting: bool) -> bool:
    """Merge some FTS5 segments, which frees the space of deleted stories. Returns False when done."""
    before = db.total_changes
    db.execute(
        "INSERT INTO search (search, rank) VALUES ('merge', ?)",
        (-PAGES_AT_ONCE if starting else PAGES_AT_ONCE,),
    )
    return db.total_changes - before > 1


def note_swept(db: Connection) -> None:
    settings.put(db, _UNSWEPT, None)


def is_slack(db: Connection) -> bool:
    """Whether enough pages are free to be worth releasing. A few would soon be used again."""
    return _pragma(db, "freelist_count") > max(PAGES_AT_ONCE, WORTH_SWEEPING * _pragma(db, "page_count"))


def release_some_pages(db: Connection) -> int:
    free = _pragma(db, "freelist_count")
    for _page in range(min(free, PAGES_AT_ONCE)):
        db.execute("PRAGMA incremental_vacuum(1)").close()  # Python runs only the first step of a larger one
    return free - _pragma(db, "freelist_count")


def _expiry_values(db: Connection, feed_id: int, before: int) -> dict[str, object]:
    clock = clock_record.stored_record(db)
    reliable = min(before, clock.jumped_from) if clock and clock.jumped_to >= before else before
    return {"feed": feed_id, "before": before, "reliable": reliable}


def _expired(db: Connection, feed_id: int, before: int) -> list[int]:
    rows = db.execute(
        f"SELECT id {_EXPIRED} AND NOT {kept_condition('stories.id')} LIMIT {STORIES_AT_ONCE}",
        _expiry_values(db, feed_id, before),
    )
    return [row[0] for row in rows]


def _count_removed(db: Connection, story_ids: list[int]) -> int:
    if story_ids:
        settings.put(db, _UNSWEPT, (settings.get(db, _UNSWEPT) or 0) + len(story_ids))
    return len(story_ids)


def _stories(db: Connection) -> int:
    count: int = db.execute("SELECT count(*) FROM stories").fetchone()[0]
    return count


def _pragma(db: Connection, name: str) -> int:
    value: int = db.execute(f"PRAGMA {name}").fetchone()[0]
    return value
