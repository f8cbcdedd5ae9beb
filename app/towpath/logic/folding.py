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
    stories: StorySequence, span: PlaceRange, unfolded: Sequence[PlaceRange], *, down: bool
) -> Iterator[ShownCard]:
    """Yield the cards within `span`. The stories within `unfolded` are always cards."""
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
        parts = _parts_shown(stories, feed_id, run, day, unfolded)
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
    stories: StorySequence, feed_id: int, run: PlaceRange, day: PlaceRange, unfolded: Sequence[PlaceRange]
) -> list[PlaceRange]:
    """Return the ranges of the run that are shown as cards, newest first and without overlaps."""
    alone, margin = run == day, DAYS_AROUND * _DAY
    least = LONE_FLOOD if alone else FLOOD
    newest = list(islice(stories.lines(run, down=True), least))
    around = PlaceRange(Place(day.newest.at + margin, -1, 0, 0), Place(day.oldest.at - margin, -1, 0, 0))
    if len(newest) < least or (alone and not stories.first_other(feed_id, around, down=True)):
        return [run]
    parts = [PlaceRange(run.newest, newest[NEWEST_SHOWN - 1].place)]
    for part in sorted((each.within(run) for each in unfolded), reverse=True):
        if part.oldest < parts[-1].oldest <= part.newest:
            parts[-1] = PlaceRange(parts[-1].newest, part.oldest)
        elif part.oldest <= part.newest < parts[-1].oldest:
            parts.append(part)
    return parts
