"""Full texts, and the queue of stories whose full text is to be fetched."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.compression import decompress
from towpath.model.stories import FullText, from_millis, to_millis
from towpath.store.db.columns import listed, millis
from towpath.store.feeds.inheritance import wants_full_text

MOST_FROM_ONE_CHECK = 50


class Waiting(NamedTuple):
    story_id: int
    link: str
    due: datetime
    attempts: int


def of(db: Connection, story_ids: Iterable[int]) -> dict[int, FullText]:
    rows = db.execute(
        "SELECT id, html, private FROM full_texts WHERE id IN (SELECT value FROM json_each(?))",
        (listed(story_ids),),
    )
    return {story_id: FullText(decompress(html), bool(private)) for story_id, html, private in rows}


def enqueue(db: Connection, feed_id: int, story_ids: Sequence[int], now: datetime) -> None:
    """Queue the last few of these new stories, if their feed is set to fetch full text."""
    wanted = f"SELECT 1 FROM feeds WHERE id = ? AND {wants_full_text()}"
    if story_ids and db.execute(wanted, (feed_id,)).fetchone():
        db.executemany(
            "INSERT INTO full_text_queue (id, due) VALUES (?, ?)",
            [(story_id, to_millis(now)) for story_id in story_ids[-MOST_FROM_ONE_CHECK:]],
        )


def waiting(db: Connection) -> list[Waiting]:
    """The queue, newest story first."""
    rows = db.execute(
        f"""SELECT q.id, link, due, attempts FROM full_text_queue AS q INDEXED BY full_text_queue_due
           CROSS JOIN stories USING (id) CROSS JOIN feeds ON feeds.id = feed_id
           WHERE due IS NOT NULL AND link IS NOT NULL AND {wants_full_text()} AND removed_at IS NULL
           ORDER BY q.id DESC"""
    )
    return [Waiting(row[0], row[1], from_millis(row[2]), row[3]) for row in rows]


def claim(db: Connection, story: Waiting, next_due: datetime | None) -> bool:
    """Count an attempt in advance, so that a crash cannot repeat it. False if another process was first."""
    return bool(
        db.execute(
            "UPDATE full_text_queue SET attempts = attempts + 1, due = ? WHERE id = ? AND due = ?",
            (millis(next_due), story.story_id, to_millis(story.due)),
        ).rowcount
    )


def put_off(db: Connection, story: Waiting, until: datetime) -> None:
    """Reschedule a claimed story without counting the attempt."""
    db.execute(
        "UPDATE full_text_queue SET attempts = ?, due = ? WHERE id = ?",
        (story.attempts, to_millis(until), story.story_id),
    )


def give_up(db: Connection, story_id: int) -> None:
    db.execute("REPLACE INTO full_text_queue (id) SELECT id FROM stories WHERE id = ?", (story_id,))


def is_owed(db: Connection, story_id: int) -> bool:
    """Whether its feed is set to full text, and its page has not been given up."""
    row = db.execute(
        f"""SELECT {wants_full_text()} AND link IS NOT NULL AND (q.id IS NULL OR due IS NOT NULL)
           FROM stories JOIN feeds ON feeds.id = feed_id LEFT JOIN full_text_queue AS q ON q.id = stories.id
           WHERE stories.id = ?""",
        (story_id,),
    ).fetchone()
    return bool(row and row[0])
