"""The marks that each paired item and its story last agreed on."""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.sync_marks import ListedItems, Mark, MarksPlan
from towpath.store.db.columns import listed

# A pruned story has no star, and nothing is known of whether it was seen.
_PAIRS = """(
    SELECT item, story_id, i.seen AS agreed_seen, i.starred AS agreed_starred, s.id IS NULL AS pruned,
        s.seen AS our_seen, ifnull(s.starred, 0) AS our_starred,
        item NOT IN (SELECT value FROM json_each(:unread)) AS their_seen,
        item IN (SELECT value FROM json_each(:starred)) AS their_starred
    FROM sync_items AS i LEFT JOIN stories AS s ON s.id = story_id
    WHERE story_id IS NOT NULL AND missing_since IS NULL
)"""


class PairedMark(NamedTuple):
    item: str
    story_id: int
    mark: Mark
    ours: bool
    agreed: bool | None  # None while the outcome of a send is unknown


def changed(db: Connection, lists: ListedItems) -> list[str]:
    """The paired items where either side seems to differ from what was agreed."""
    rows = db.execute(
        f"""SELECT item FROM {_PAIRS}
            WHERE agreed_starred IS NOT our_starred OR agreed_starred != their_starred
            OR (NOT pruned AND (agreed_seen IS NOT our_seen OR agreed_seen != their_seen))""",
        _values(lists),
    )
    return [row[0] for row in rows]


def of(db: Connection, item_ids: Iterable[str]) -> list[PairedMark]:
    rows = db.execute(
        """SELECT item, story_id, i.seen, i.starred, s.seen, s.starred
           FROM sync_items AS i LEFT JOIN stories AS s ON s.id = story_id
           WHERE +story_id IS NOT NULL AND item IN (SELECT value FROM json_each(?))""",
        (listed(item_ids),),
    )
    marks = []
    for item, story_id, agreed_seen, agreed_starred, seen, starred in rows:
        marks.append(PairedMark(item, story_id, Mark.STARRED, bool(starred), _optional(agreed_starred)))
        if seen is not None:
            marks.append(PairedMark(item, story_id, Mark.SEEN, bool(seen), _optional(agreed_seen)))
    return marks


def record(db: Connection, mark: Mark, value: bool | None, item_ids: Iterable[str]) -> None:
    db.execute(
        f"UPDATE sync_items SET {mark} = ? WHERE item IN (SELECT value FROM json_each(?))",
        (value, listed(item_ids)),
    )


def starred_but_pruned(db: Connection, starred_ids: Iterable[str]) -> dict[int, str]:
    """Those of the items that were starred on the server after retention took their stories, by story id."""
    rows = db.execute(
        """SELECT item, story_id FROM sync_items
           WHERE item IN (SELECT value FROM json_each(?)) AND +story_id IS NOT NULL AND starred = 0
           AND NOT EXISTS (SELECT 1 FROM stories WHERE id = story_id)""",
        (listed(starred_ids),),
    )
    return {story_id: item for item, story_id in rows}


def survival(db: Connection, lists: ListedItems) -> tuple[int, int, int, int]:
    """Count the agreed stars and seen marks that still stand here, and those that the server still lists."""
    row = db.execute(
        f"""SELECT count(*) FILTER (WHERE agreed_starred AND our_starred),
                count(*) FILTER (WHERE agreed_seen AND our_seen),
                count(*) FILTER (WHERE agreed_starred AND their_starred),
                count(*) FILTER (WHERE agreed_seen AND their_seen) FROM {_PAIRS}""",
        _values(lists),
    ).fetchone()
    return row[0], row[1], row[2], row[3]


def plan(db: Connection, lists: ListedItems, unsent_feed_ids: Iterable[int]) -> MarksPlan:
    """Count the marks that a sync would set on each side, going by the lists."""
    row = db.execute(
        f"""SELECT count(*) FILTER (WHERE our_seen AND NOT their_seen AND agreed_seen IS NOT 1),
                count(*) FILTER (WHERE our_starred AND NOT their_starred AND agreed_starred IS NOT 1),
                count(*) FILTER (WHERE their_seen AND NOT our_seen AND agreed_seen = 0),
                count(*) FILTER (WHERE their_starred AND NOT our_starred AND agreed_starred = 0)
            FROM {_PAIRS}""",
        _values(lists),
    ).fetchone()
    (later,) = db.execute(
        "SELECT count(*) FROM stories WHERE seen AND feed_id IN (SELECT value FROM json_each(?))",
        (listed(unsent_feed_ids),),
    ).fetchone()
    (only_on_server,) = db.execute(
        """SELECT count(*) FROM sync_items
           WHERE +story_id IS NULL AND NOT was_paired AND item IN (SELECT value FROM json_each(?))""",
        (listed(lists.unread | lists.starred),),
    ).fetchone()
    return MarksPlan(row[0], row[1], row[2], row[3], only_on_server, later)


def _values(lists: ListedItems) -> dict[str, str]:
    return {"unread": listed(lists.unread), "starred": listed(lists.starred)}


def _optional(value: int | None) -> bool | None:
    return None if value is None else bool(value)
