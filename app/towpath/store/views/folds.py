"""Reading the river with its floods folded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice, pairwise
from sqlite3 import Connection, Cursor

from towpath.logic import folding
from towpath.logic.folding import Line, ShownCard
from towpath.model.stories import WHOLE_RIVER, Fold, Place, PlaceRange, Story, View
from towpath.store.db.columns import listed
from towpath.store.feeds import feeds
from towpath.store.views import river_pages
from towpath.store.views.selection import Selection


def around(
    db: Connection,
    view: View,
    now: datetime,
    place: Place | None,
    above: int,
    below: int,
    unfolded: Sequence[PlaceRange],
) -> list[Story]:
    """Return `above` cards over `place` and `below` from it down, in the view's order. None is the top."""
    if not view.folds:
        return _without_folds(db, view, now, place, above, below)
    down = not view.oldest_first
    if down:
        place, bottom = place or WHOLE_RIVER.newest, WHOLE_RIVER.oldest
        over, under = WHOLE_RIVER.above(place), PlaceRange(place, bottom)
    else:
        place, bottom = place or WHOLE_RIVER.oldest, WHOLE_RIVER.newest
        over, under = WHOLE_RIVER.below(place), PlaceRange(bottom, place)
    reader = _ViewReader(db, view, now)
    cards = partial(folding.cards, reader, unfolded=unfolded, oldest_first=view.oldest_first)
    upper = list(islice(cards(over, down=not down), above))
    # The last card's fold ends at the next card, or else at the end of the river.
    shown = [*reversed(upper), *islice(cards(under, down=down), below + 1)]
    if len(shown) <= len(upper) + below:
        # Oldest first, it ends with its day, so that opening it does not open the floods still to come.
        shown.append(ShownCard(bottom if down or not shown else folding.day_of(shown[-1].place).newest))
    folds = {}
    for card, following in pairwise(shown):
        span = PlaceRange(*sorted((card.place, following.place), reverse=True))
        if card.part and card.part != following.part and (count := reader.count(span.inside)):
            folds[card.place] = Fold(span, count)
    stories = river_pages.as_shown(db, view, now, [card.place.story_id for card in shown[:-1]])
    stories.sort(key=lambda story: story.place, reverse=down)
    return [replace(story, fold=folds[story.place]) if story.place in folds else story for story in stories]


def _without_folds(
    db: Connection, view: View, now: datetime, place: Place | None, above: int, below: int
) -> list[Story]:
    if view.oldest_first:
        just_older = place._replace(story_id=place.story_id - 1) if place else WHOLE_RIVER.oldest
        older = river_pages.older(db, view, now, place, above) if place else []
        return (river_pages.newer(db, view, now, just_older, below) + older)[::-1]
    just_newer = place and place._replace(story_id=place.story_id + 1)
    newer = river_pages.newer(db, view, now, place, above) if place else []
    return newer + river_pages.older(db, view, now, just_newer, below)


def unseen_in(db: Connection, view: View, now: datetime, fold: Fold, feed_id: int) -> list[int]:
    reader = _ViewReader(db, replace(view, only_unseen=True), now)
    return [line.place.story_id for line in reader.lines(fold.span.inside, True) if line.feed_id == feed_id]


def landmarks(
    db: Connection, view: View, now: datetime, unfolded: Sequence[PlaceRange], most: int
) -> list[Place]:
    """Return the places of the newest `most` cards, then, if there are more, the last dated story's."""
    reader = _ViewReader(db, view, now)
    walk: Iterator[ShownCard | Line] = (
        folding.cards(reader, WHOLE_RIVER, unfolded, down=True, oldest_first=view.oldest_first)
        if view.folds
        else reader.lines(WHOLE_RIVER, down=True)
    )
    places = [each.place for each in islice(walk, most + 1)]
    if len(places) > most:
        dated = PlaceRange(places[-1], Place(1, 0, 0, 0))
        places[-1] = next((line.place for line in reader.lines(dated, down=False)), places[-1])
    return places


class _ViewReader:
    """The queries that folding needs. Favourites get no feed id, so that they never form a flood."""

    def __init__(self, db: Connection, view: View, now: datetime) -> None:
        self._db = db
        self._chosen = chosen = Selection(db, view, now)
        self._feed = "s.feed_id"
        if view.folds and (favourites := feeds.favourites(db)):
            favoured = f"IN (SELECT value FROM json_each({chosen.bind(listed(favourites))}))"
            self._feed = f"""iif(s.feed_id {favoured} OR (s.twin_of IS NOT NULL AND EXISTS (
                SELECT 1 FROM stories AS other WHERE other.twin_of = s.twin_of AND +other.feed_id {favoured}
            )), NULL, s.feed_id)"""

    def lines(self, span: PlaceRange, down: bool) -> Iterator[Line]:
        rows = self._select(f"{self._chosen.place}, {self._feed}", span, self._order(down))
        return (Line(Place(*row[:4]), row[4]) for row in rows)

    def first_other(self, feed_id: int, span: PlaceRange, down: bool) -> Place | None:
        other = f"{self._feed} IS NOT :feed"
        row = self._select(
            self._chosen.place, span, f"{self._order(down)} LIMIT 1", other, feed_id
        ).fetchone()
        return Place(*row) if row else None

    def count(self, span: PlaceRange) -> int:
        found: int = self._select("count(*)", span).fetchone()[0]
        return found

    def _select(
        self, columns: str, span: PlaceRange, ending: str = "", test: str = "1", feed: int = 0
    ) -> Cursor:
        chosen = self._chosen
        ends = {
            f"{name}{n}": part for name, end in zip("no", span, strict=True) for n, part in enumerate(end)
        }
        within = f"({chosen.place}) <= (:n0, :n1, :n2, :n3) AND ({chosen.place}) >= (:o0, :o1, :o2, :o3)"
        return self._db.execute(
            f"SELECT {columns} FROM {chosen.table} WHERE {within} AND {test} AND {chosen.where} {ending}",
            {**chosen.parameters, **ends, "feed": feed},
        )

    def _order(self, down: bool) -> str:
        return f"ORDER BY {self._chosen.order('DESC' if down else 'ASC')}"
