"""Decides which stories of a flood are shown as cards. The stories between two cards are folded.

A run is a feed's consecutive stories within one local day, and a flood is a long run. The result does not
depend on where reading starts or on its direction. A long run is skipped without reading all of it.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from itertools import chain, groupby, islice
from typing import NamedTuple, Protocol

from towpath.model.stories import MILLISECOND, WHOLE_RIVER, Place, PlaceRange, from_millis, to_millis

NEWEST_SHOWN = 2
FLOOD = 5
# A feed that is alone on its day crowds out only the days around it, so it needs more stories to be a flood.
# If those days have no other feed's stories either, nothing is folded.
LONE_FLOOD = 20
DAYS_AROUND = 7

_DAY = timedelta(days=1) // MILLISECOND


class Line(NamedTuple):
    place: Place
    feed_id: int | None  # None for a favourite's story, which is never folded and ends any run


class StorySequence(Protocol):
    """The stories of a view."""

    def lines(self, span: PlaceRange, down: bool) -> Iterator[Line]: ...

    def first_other(self, feed_id: int, span: PlaceRange, down: bool) -> Place | None:
        """Return the place of the first story in `span` that is not this feed's."""


class ShownCard(NamedTuple):
    place: Place
    # In a flood, the range of consecutive cards that this one is in. A fold can follow only the last.
    part: PlaceRange | None = None


def cards(
    stories: StorySequence,
    span: PlaceRange,
    unfolded: Sequence[PlaceRange],
    *,
    down: bool,
    oldest_first: bool = False,
) -> Iterator[ShownCard]:
    """Yield the cards within `span`, from its newest end if `down`.

    A flood shows its newest stories, or its oldest if `oldest_first`. Those within `unfolded` always show.
    """
    entering = True  # the first run may have begun outside the span
    while True:
        for (feed_id, _day), group in groupby(stories.lines(span, down), _Runs()):
            first = list(islice(group, FLOOD))
            if feed_id is not None and (entering or len(first) == FLOOD):
                break
            entering = False
            yield from (ShownCard(line.place) for line in chain(first, group))
        else:
            return
        day = day_of(first[0].place)
        run, entering = _run_around(stories, feed_id, first[0].place, day), False
        parts = _parts_shown(stories, feed_id, run, day, unfolded, oldest_first)
        for part in parts if down else reversed(parts):
            yield from (ShownCard(line.place, part) for line in stories.lines(part.within(span), down))
        span = span.within(WHOLE_RIVER.below(run.oldest) if down else WHOLE_RIVER.above(run.newest))


def day_of(place: Place) -> PlaceRange:
    start, end = 0, 2 * _DAY  # for undated stories; Windows has no local time before 1970
    if place.at >= end:
        midnight = datetime.combine(from_millis(place.at).astimezone().date(), time())
        start = min(place.at, to_millis(midnight.astimezone()))
        end = max(place.at + 1, to_millis((midnight + timedelta(days=1)).astimezone()))
    return PlaceRange(Place(end, -1, 0, 0), Place(start, -1, 0, 0))


class _Runs:
    """The key that groups lines into runs."""

    _day: PlaceRange | None = None

    def __call__(self, line: Line) -> tuple[int | None, PlaceRange]:
        if self._day is None or not self._day.holds(line.place):
            self._day = day_of(line.place)
        return line.feed_id, self._day


def _run_around(stories: StorySequence, feed_id: int, place: Place, day: PlaceRange) -> PlaceRange:
    run = day
    if above := stories.first_other(feed_id, day.above(place), down=False):
        run = run.below(above)
    if below := stories.first_other(feed_id, day.below(place), down=True):
        run = run.above(below)
    return run


def _parts_shown(
    stories: StorySequence,
    feed_id: int,
    run: PlaceRange,
    day: PlaceRange,
    unfolded: Sequence[PlaceRange],
    oldest_first: bool,
) -> list[PlaceRange]:
    """Return the ranges of the run that are shown as cards, newest first and without overlaps."""
    alone, margin = run == day, DAYS_AROUND * _DAY
    least = LONE_FLOOD if alone else FLOOD
    first = list(islice(stories.lines(run, down=not oldest_first), least))
    around = PlaceRange(Place(day.newest.at + margin, -1, 0, 0), Place(day.oldest.at - margin, -1, 0, 0))
    if len(first) < least or (alone and not stories.first_other(feed_id, around, down=True)):
        return [run]
    last_shown = first[NEWEST_SHOWN - 1].place
    head = PlaceRange(last_shown, run.oldest) if oldest_first else PlaceRange(run.newest, last_shown)
    wanted = [part for each in (head, *unfolded) if (part := each.within(run)).oldest <= part.newest]
    wanted.sort(reverse=True)
    parts = wanted[:1]
    for part in wanted[1:]:
        if part.oldest < parts[-1].oldest <= part.newest:
            parts[-1] = PlaceRange(parts[-1].newest, part.oldest)
        elif part.newest < parts[-1].oldest:
            parts.append(part)
    return parts
