"""Reading the river, a page at a time, by key."""

import json
import zlib
from collections.abc import Iterable
from sqlite3 import Connection, Row
from urllib.parse import urlsplit

from towpath.model.documents import Enclosure
from towpath.model.stories import Place, Story, View, from_millis
from towpath.store import feeds
from towpath.store.columns import listed, moment

_KEY = "(s.at, s.lift, s.dated, s.id)"
_SELECT = """
    SELECT s.*, f.url AS feed_url, ifnull(f.custom_title, f.publisher_title) AS feed_title, f.private
    FROM stories AS s {index} CROSS JOIN feeds AS f ON f.id = s.feed_id
"""


class Selection:
    """A view, between two places, as SQL over `stories AS s`."""

    def __init__(self, db: Connection, view: View, below: Place | None = None, above: Place | None = None):
        self.index = "INDEXED BY stories_in_river"
        self._conditions = ["1"]
        self.parameters: list[object] = []
        if view.starred:
            self.index = "INDEXED BY stories_starred"
            self._require("s.starred")
        else:
            self._require("s.feed_id NOT IN (SELECT id FROM feeds WHERE removed_at IS NOT NULL)")
        if view.feed_id is not None:
            self.index = "INDEXED BY stories_in_feed"
            self._require("s.feed_id = ?", view.feed_id)
        if view.folder_id is not None:
            inside = listed(feeds.in_folder(db, view.folder_id))
            self._require("s.feed_id IN (SELECT value FROM json_each(?))", inside)
        if view.only_unseen:
            self._require("s.seen = 0")
        for word in view.query.casefold().split():
            self._require("instr(casefold(ifnull(s.title, '') || ' ' || s.summary), ?)", word)
        if below:
            self._require(f"{_KEY} < (?, ?, ?, ?)", *below)
        if above:
            self._require(f"{_KEY} > (?, ?, ?, ?)", *above)

    @property
    def where(self) -> str:
        return " AND ".join(self._conditions)

    def _require(self, condition: str, *parameters: object) -> None:
        self._conditions.append(condition)
        self.parameters += parameters


def older(db: Connection, view: View, than: Place | None, limit: int) -> list[Story]:
    """The stories just below `than`, or at the top if it is None. Newest first."""
    return _page(db, Selection(db, view, below=than), "DESC", limit)


def newer(db: Connection, view: View, than: Place, limit: int) -> list[Story]:
    """The stories just above `than`. Newest first."""
    return _page(db, Selection(db, view, above=than), "ASC", limit)[::-1]


def count_newer(db: Connection, view: View, than: Place, most: int) -> int:
    chosen = Selection(db, view, above=than)
    count: int = db.execute(
        f"SELECT count(*) FROM (SELECT 1 FROM stories AS s {chosen.index} WHERE {chosen.where} LIMIT ?)",
        (*chosen.parameters, most),
    ).fetchone()[0]
    return count


def by_ids(db: Connection, story_ids: Iterable[int]) -> list[Story]:
    rows = db.execute(
        f"{_SELECT.format(index='')} WHERE s.id IN (SELECT value FROM json_each(?))", (listed(story_ids),)
    )
    return sorted(map(_story, rows), key=lambda story: story.place, reverse=True)


def stored_after(db: Connection, story_id: int, limit: int) -> list[Story]:
    """In the order in which they were stored."""
    rows = db.execute(f"{_SELECT.format(index='')} WHERE s.id > ? ORDER BY s.id LIMIT ?", (story_id, limit))
    return [_story(row) for row in rows]


def last_stored(db: Connection) -> int:
    last: int = db.execute("SELECT ifnull(max(id), 0) FROM stories").fetchone()[0]
    return last


def bodies(db: Connection, story_ids: Iterable[int]) -> dict[int, str]:
    rows = db.execute(
        "SELECT * FROM bodies WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),)
    )
    return {story_id: zlib.decompress(html).decode() for story_id, html in rows}


def _page(db: Connection, chosen: Selection, direction: str, limit: int) -> list[Story]:
    order = ", ".join(f"s.{column} {direction}" for column in ("at", "lift", "dated", "id"))
    rows = db.execute(
        f"{_SELECT.format(index=chosen.index)} WHERE {chosen.where} ORDER BY {order} LIMIT ?",
        (*chosen.parameters, limit),
    )
    return [_story(row) for row in rows]


def _story(row: Row) -> Story:
    return Story(
        id=row["id"],
        place=Place(row["at"], row["lift"], row["dated"], row["id"]),
        feed_id=row["feed_id"],
        feed_title=row["feed_title"] or urlsplit(row["feed_url"]).hostname or row["feed_url"],
        feed_url=row["feed_url"],
        arrived=from_millis(row["arrived"]),
        title=row["title"],
        link=row["link"],
        author=row["author"],
        published=moment(row["published"]),
        updated=moment(row["updated"]),
        summary=row["summary"],
        categories=tuple(json.loads(row["categories"] or "[]")),
        enclosures=tuple(Enclosure(*fields) for fields in json.loads(row["enclosures"] or "[]")),
        comments_link=row["comments_link"],
        picture=row["picture"],
        place_name=row["place_name"],
        from_private=bool(row["private"]),
        history=bool(row["history"]),
        previewed=bool(row["previewed"]),
        seen=bool(row["seen"]),
        opened=bool(row["opened"]),
        starred=bool(row["starred"]),
    )
