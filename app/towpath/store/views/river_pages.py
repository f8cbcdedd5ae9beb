"""Reading the river, a page at a time, with keyset pagination."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection, Row
from urllib.parse import urlsplit

from towpath.logic.compression import decompress
from towpath.logic.identity.fullest import fullest
from towpath.model.stories import Duplicate, Place, Story, View, from_millis
from towpath.store.db.columns import listed, moment
from towpath.store.feeds import feeds
from towpath.store.search import mutes
from towpath.store.stories import content, labels, notes
from towpath.store.views.selection import Selection

_FEED = "f.url AS feed_url, ifnull(f.custom_title, f.publisher_title) AS feed_title"
_WITH_FEEDS = "stories AS s CROSS JOIN feeds AS f ON f.id = s.feed_id"
_THESE = "IN (SELECT value FROM json_each(?))"


def older(db: Connection, view: View, now: datetime, than: Place | None, limit: int) -> list[Story]:
    """The stories just below `than`, or at the top if it is None. Newest first."""
    return _page(db, view, now, Selection(db, view, now, below=than), "DESC", limit)


def newer(db: Connection, view: View, now: datetime, than: Place, limit: int) -> list[Story]:
    """The stories just above `than`. Newest first."""
    return _page(db, view, now, Selection(db, view, now, above=than), "ASC", limit)


def count(
    db: Connection, view: View, now: datetime, above: Place | None, most: int, below: Place | None = None
) -> int:
    chosen = Selection(db, view, now, below, above)
    order = chosen.order("ASC" if above else "DESC")  # a search tries the stories next to the place first
    found: int = db.execute(
        f"""SELECT count(*) FROM (
                SELECT 1 FROM {chosen.table} WHERE {chosen.where} ORDER BY {order} LIMIT {chosen.bind(most)}
            )""",
        chosen.parameters,
    ).fetchone()[0]
    return found


def by_ids(db: Connection, story_ids: Iterable[int]) -> list[Story]:
    """Return those stories, newest first."""
    rows = db.execute(
        f"SELECT s.*, {_FEED}, f.private FROM {_WITH_FEEDS} WHERE s.id {_THESE}", (listed(story_ids),)
    ).fetchall()
    favourites = feeds.favourites(db) if rows else set()
    duplicates = _duplicates(db, {row["twin_of"] for row in rows} - {None})
    ids = [row["id"] for row in rows]
    names, texts = labels.of(db, ids), notes.of(db, ids)
    stories = [
        _story(
            row, favourites, duplicates[row["twin_of"]], names.get(row["id"], ()), texts.get(row["id"], "")
        )
        for row in rows
    ]
    return sorted(stories, key=lambda story: story.place, reverse=True)


def as_shown(db: Connection, view: View, now: datetime, story_ids: Iterable[int]) -> list[Story]:
    """Like `by_ids`, but a story gives way to its fullest duplicate in the view.

    That duplicate takes the story's place and marks, so a fuller copy that arrives later moves no card.
    In Starred, a story's place is that of its star.
    """
    stories = by_ids(db, story_ids)
    if view.starred:
        stories = [replace(story, place=story.star_place) for story in stories]
        return sorted(stories, key=lambda story: story.place, reverse=True)
    others = {each.story_id for story in stories for each in story.duplicates}
    if not (others and view.merges_duplicates):
        return stories
    chosen = Selection(db, replace(view, with_duplicates=True), now)
    rows = db.execute(
        f"""SELECT s.id FROM json_each({chosen.bind(listed(others))}) AS other
            CROSS JOIN stories AS s ON s.id = other.value WHERE {chosen.where}""",
        chosen.parameters,
    )
    in_view = {story.id: story for story in by_ids(db, [row[0] for row in rows])}
    texts = bodies(db, [*in_view, *(story.id for story in stories if story.duplicates)])

    def shown(story: Story) -> Story:
        copies = [in_view[each.story_id] for each in story.duplicates if each.story_id in in_view]
        if not copies or story.content_warning:  # another copy might show what the warning hides
            return story
        best = fullest([story, *copies], texts)
        return replace(best, place=story.place, seen=story.seen, opened=story.opened)

    return [shown(story) for story in stories]


def stored_after(db: Connection, story_id: int, limit: int) -> list[Story]:
    """Return later stories in the order in which they were stored, without those that an import brought."""
    rows = db.execute(
        """SELECT id FROM stories WHERE id > ?
           AND NOT (history AND EXISTS (SELECT 1 FROM imported_stories WHERE story_id = stories.id))
           ORDER BY id LIMIT ?""",
        (story_id, limit),
    )
    return sorted(by_ids(db, [row[0] for row in rows]), key=lambda story: story.id)


def last_stored(db: Connection) -> int:
    last: int = db.execute("SELECT ifnull(max(id), 0) FROM stories").fetchone()[0]
    return last


def bodies(db: Connection, story_ids: Iterable[int]) -> dict[int, str]:
    rows = db.execute(f"SELECT * FROM bodies WHERE id {_THESE}", (listed(story_ids),))
    return {story_id: decompress(html) for story_id, html in rows}


def _page(
    db: Connection, view: View, now: datetime, chosen: Selection, direction: str, limit: int
) -> list[Story]:
    order = chosen.order(direction)
    rows = db.execute(
        f"SELECT s.id FROM {chosen.table} WHERE {chosen.where} ORDER BY {order} LIMIT {chosen.bind(limit)}",
        chosen.parameters,
    )
    stories = as_shown(db, view, now, [row[0] for row in rows])
    return _with_their_mutes(db, stories, now) if view.muted else stories


def _with_their_mutes(db: Connection, stories: list[Story], now: datetime) -> list[Story]:
    by_story = mutes.first_matching(db, (story.id for story in stories), now)
    return [
        replace(story, muted_by=rule.name, mute_id=rule.id) if (rule := by_story.get(story.id)) else story
        for story in stories
    ]


def _duplicates(db: Connection, groups: set[int]) -> defaultdict[int | None, list[Duplicate]]:
    duplicates: defaultdict[int | None, list[Duplicate]] = defaultdict(list)
    for row in db.execute(
        f"""SELECT s.id, s.feed_id, s.twin_of, {_FEED} FROM {_WITH_FEEDS}
            WHERE s.twin_of {_THESE} AND f.removed_at IS NULL ORDER BY s.id""",
        (listed(groups),),
    ):
        duplicates[row["twin_of"]].append(Duplicate(row["id"], row["feed_id"], _feed_title(row)))
    return duplicates


def _feed_title(row: Row) -> str:
    return str(row["feed_title"] or urlsplit(row["feed_url"]).hostname or row["feed_url"])


def _story(
    row: Row, favourites: set[int], duplicates: list[Duplicate], names: tuple[str, ...], note: str
) -> Story:
    return Story(
        **content.fields_in(row),
        id=row["id"],
        place=Place(row["at"], row["lift"], row["dated"], row["id"]),
        feed_id=row["feed_id"],
        feed_title=_feed_title(row),
        feed_url=row["feed_url"],
        arrived=from_millis(row["arrived"]),
        from_private_network=bool(row["private"]),
        history=bool(row["history"]),
        seen=bool(row["seen"]),
        opened=bool(row["opened"]),
        starred=bool(row["starred"]),
        starred_at=moment(row["starred_at"]),
        labels=names,
        note=note,
        favourite=row["feed_id"] in favourites,
        duplicates=tuple(
            each._replace(favourite=each.feed_id in favourites)
            for each in duplicates
            if each.story_id != row["id"]
        ),
    )
