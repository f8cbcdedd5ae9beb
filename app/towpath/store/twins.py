"""Linking the copies of one story. Each new story costs a few look-ups, however large the library."""

from collections.abc import Mapping
from sqlite3 import Connection, Row

from towpath.model.stories import MILLISECOND
from towpath.river import twins
from towpath.store.columns import listed

CANDIDATES = 12

_COPY = """
    SELECT s.id, s.feed_id, s.title, s.summary, s.dated, s.seen, s.seen_batch, s.twin_of, iif(EXISTS (
        SELECT 1 FROM identities AS own JOIN identities AS other USING (feed_id, link)
        WHERE own.id = s.id AND other.id != s.id
    ), NULL, s.link) AS link FROM stories AS s
"""
_NEW_KEYS = """
    SELECT value ->> 0 AS key, dated, stories.id FROM json_each(:pairs)
    JOIN stories ON stories.id = value ->> 1
"""


def link_new(db: Connection, feed_id: int, keys_by_story: Mapping[int, set[int]]) -> None:
    """Call it once a whole document is in, so that a link which its stories share is seen to be shared."""
    pairs = listed((key, story_id) for story_id, keys in keys_by_story.items() for key in keys)
    found = db.execute(
        f"""SELECT new.id, (SELECT json_group_array(story_id) FROM (
                SELECT story_id FROM twin_keys
                WHERE key = new.key AND dated BETWEEN new.dated - :span AND new.dated + :span
                ORDER BY dated DESC LIMIT {CANDIDATES}
            )) AS others FROM ({_NEW_KEYS}) AS new WHERE others != '[]'""",
        {"pairs": pairs, "span": twins.LINK_SPAN // MILLISECOND},
    ).fetchall()
    for story_id, others in found:
        _join_a_twin(db, feed_id, story_id, others)
    db.execute(f"INSERT OR IGNORE INTO twin_keys {_NEW_KEYS}", {"pairs": pairs})


def _join_a_twin(db: Connection, feed_id: int, story_id: int, other_ids: str) -> None:
    story = db.execute(f"{_COPY} WHERE s.id = ?", (story_id,)).fetchone()
    if story["twin_of"] is not None:
        return
    others = db.execute(f"{_COPY} WHERE s.id IN (SELECT value FROM json_each(?))", (other_ids,)).fetchall()
    for other in others:
        group = other["twin_of"] or other["id"]
        if other["feed_id"] != feed_id and twins.same_story(_copy(story), _copy(other)):
            # A feed that says the same thing twice means it twice.
            if db.execute(
                "SELECT 1 FROM stories WHERE twin_of = ? AND +feed_id = ?", (group, feed_id)
            ).fetchone():
                continue
            db.execute(
                "UPDATE stories SET twin_of = ?, seen = ?, seen_batch = ? WHERE id IN (?, ?)",
                (group, other["seen"], other["seen_batch"], story_id, other["id"]),
            )
            return


def _copy(row: Row) -> twins.Copy:
    return twins.Copy(row["title"], row["link"], row["summary"], row["dated"])
