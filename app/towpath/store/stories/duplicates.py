"""Grouping stories with their duplicates. Each new story costs a few look-ups, however large the library."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from sqlite3 import Connection, Row

from towpath.logic.compression import decompress
from towpath.logic.identity import duplicates
from towpath.model.stories import MILLISECOND
from towpath.store.db.columns import listed
from towpath.store.feeds import feeds
from towpath.store.search.derived_versions import Batch, Derived

CANDIDATES = 12
FULLEST = 4  # how many members' texts stand for those of a larger group

KEYS = Derived("twin_keys", duplicates.KEYS_VERSION)
GROUPS = Derived("twin_groups", duplicates.RULES_VERSION)

# A preview's summary is the linked page's, and not text of the feed's own.
_STORY_TEXT = """
    SELECT s.id, s.feed_id, s.title, iif(s.previewed, '', ifnull(s.hidden_summary, s.summary)) AS summary,
        s.dated, s.seen, s.seen_batch, s.twin_of, bodies.html, feeds.site_url, iif(EXISTS (
            SELECT 1 FROM identities AS own JOIN identities AS other USING (feed_id, link)
            WHERE own.id = s.id AND other.id != s.id
        ), NULL, s.link) AS link
    FROM stories AS s LEFT JOIN bodies ON bodies.id = s.id LEFT JOIN feeds ON feeds.id = s.feed_id
"""
_NEW_KEYS = """
    SELECT value ->> 0 AS key, dated, stories.id FROM json_each(:pairs)
    JOIN stories ON stories.id = value ->> 1
"""


def link_new(db: Connection, feed_id: int, keys_by_story: Mapping[int, set[int]]) -> None:
    """Group new stories with their duplicates. Store the whole document first, so that shared links show."""
    pairs = listed((key, story_id) for story_id, keys in keys_by_story.items() for key in keys)
    found = db.execute(
        f"""SELECT new.id, (SELECT json_group_array(story_id) FROM (
                SELECT story_id FROM twin_keys
                WHERE key = new.key AND dated BETWEEN new.dated - :span AND new.dated + :span
                ORDER BY dated DESC LIMIT {CANDIDATES}
            )) AS others FROM ({_NEW_KEYS}) AS new WHERE others != '[]'""",
        {"pairs": pairs, "span": duplicates.LINK_SPAN // MILLISECOND},
    ).fetchall()
    candidates = defaultdict[int, list[int]](list)
    for story_id, others in found:
        candidates[story_id] += json.loads(others)
    for story_id, other_ids in candidates.items():
        _join_group(db, feed_id, story_id, other_ids)
    db.execute(f"INSERT OR IGNORE INTO twin_keys {_NEW_KEYS}", {"pairs": pairs})


def recheck(db: Connection, story_id: int) -> None:
    """Split an edited story's group if its texts no longer agree."""
    row = db.execute("SELECT twin_of FROM stories WHERE id = ?", (story_id,)).fetchone()
    if row is None or row[0] is None:
        return
    texts = {member["id"]: _story_text(member) for member in _sample(db, row[0], [story_id])}
    edited = texts.pop(story_id)
    if any(duplicates.texts_differ(edited, other) for other in texts.values()):
        _split(db, row[0])


def are_up_to_date(db: Connection) -> bool:
    return KEYS.is_complete(db) and GROUPS.is_complete(db)


def start_rebuild_if_outdated(db: Connection) -> None:
    for each in (KEYS, GROUPS):
        if each.is_outdated(db):
            each.restart(db)


def rebuild_some(db: Connection) -> bool:
    """Rebuild one batch of keys or groups. Returns False if there was nothing to do."""
    if batch := KEYS.take_batch(db):
        _add_keys(db, batch)
    elif batch := GROUPS.take_batch(db):
        rows = db.execute(
            "SELECT DISTINCT twin_of FROM stories WHERE id BETWEEN ? AND ? AND +twin_of IS NOT NULL", batch
        )
        for (group,) in rows.fetchall():
            _split(db, group)
    return batch is not None


def _join_group(db: Connection, feed_id: int, story_id: int, other_ids: list[int]) -> None:
    story = db.execute(f"{_STORY_TEXT} WHERE s.id = ?", (story_id,)).fetchone()
    if story["twin_of"] is not None:
        return
    groups = db.execute(
        """SELECT DISTINCT ifnull(twin_of, id) FROM stories AS s
           WHERE id IN (SELECT value FROM json_each(?1)) AND +feed_id != ?2
           AND NOT EXISTS (SELECT 1 FROM stories WHERE twin_of = s.twin_of AND +feed_id = ?2)""",
        (listed(other_ids), feed_id),
    )
    for (group,) in groups.fetchall():
        members = _sample(db, group, other_ids)
        if _may_join(story, members):
            db.execute("UPDATE stories SET twin_of = ?1 WHERE id IN (?1, ?2)", (group, story_id))
            # A favourite's story waits in Favourites, though a duplicate was seen before it came.
            if members[0]["seen"] and feed_id not in feeds.favourites(db):
                db.execute(
                    "UPDATE stories SET seen = ?, seen_batch = ? WHERE id = ?",
                    (members[0]["seen"], members[0]["seen_batch"], story_id),
                )
            return


def _split(db: Connection, group: int) -> None:
    """Separate the members whose texts differ. Their marks and places stay, so none of them is news."""
    members = _members(db, group)
    if not any(duplicates.texts_differ(*pair) for pair in combinations(map(_story_text, members), 2)):
        return
    parts: list[list[Row]] = []
    for member in members:
        if part := next((each for each in parts if _may_join(member, each)), None):
            part.append(member)
        else:
            parts.append([member])
    for part in parts:
        _link(db, part[0]["id"] if len(part) > 1 else None, part)


def _add_keys(db: Connection, batch: Batch) -> None:
    """Add current keys. Outdated ones do no harm, since a key only suggests stories to compare."""
    rows = db.execute("SELECT id, title, link, summary, dated FROM stories WHERE id BETWEEN ? AND ?", batch)
    pairs = listed(
        (key, story_id) for story_id, *row in rows for key in duplicates.keys(duplicates.StoryText(*row))
    )
    db.execute(f"INSERT OR IGNORE INTO twin_keys {_NEW_KEYS}", {"pairs": pairs})


def _members(db: Connection, group: int) -> list[Row]:
    """A group has the id of its first story, which may have no duplicate yet, or may have been pruned."""
    return db.execute(f"{_STORY_TEXT} WHERE s.twin_of = ?1 OR s.id = ?1 ORDER BY s.id", (group,)).fetchall()


def _sample(db: Connection, group: int, story_ids: Iterable[int]) -> list[Row]:
    """The group's first member, its fullest, and those among `story_ids`. It may have hundreds more."""
    return db.execute(
        f"""{_STORY_TEXT} WHERE (s.twin_of = ?1 OR s.id = ?1) AND (
                +s.id = ?1 OR +s.id IN (SELECT value FROM json_each(?2)) OR +s.id IN (
                    SELECT id FROM stories LEFT JOIN bodies USING (id) WHERE twin_of = ?1
                    ORDER BY length(html) DESC, length(summary) DESC LIMIT {FULLEST}
                )
            ) ORDER BY s.id""",
        (group, listed(story_ids)),
    ).fetchall()


def _may_join(story: Row, members: list[Row]) -> bool:
    # Two stories of one feed are never duplicates, however alike.
    is_another_feeds = all(member["feed_id"] != story["feed_id"] for member in members)
    return is_another_feeds and duplicates.belongs(
        _story_text(story), [_story_text(member) for member in members]
    )


def _link(db: Connection, group: int | None, members: list[Row]) -> None:
    db.executemany("UPDATE stories SET twin_of = ? WHERE id = ?", [(group, each["id"]) for each in members])


def _story_text(row: Row) -> duplicates.StoryText:
    html = decompress(row["html"])
    return duplicates.StoryText(
        row["title"], row["link"], row["summary"], row["dated"], html, row["site_url"]
    )
