"""Loading the stories around a place in the river."""

from collections.abc import Container
from dataclasses import replace
from itertools import groupby

from towpath.gui.river.model import LoadedRange
from towpath.gui.river.order import bottom, range_type, top
from towpath.gui.river.view_session import ViewSession
from towpath.library.stories import Stories
from towpath.model.stories import Place, PlaceRange, Story, View

MARGIN = 30  # more are loaded when fewer than this lie on one side of the place
PAGE = 50  # small enough to lay out between two frames
MOST_ON_A_SIDE = 40


def runs_short(loaded: LoadedRange, row: int, screenful: int = 0) -> bool:
    """`row` is at the top of the screen, which holds at most `screenful` rows."""
    below = len(loaded.stories) - row - _extra(screenful)
    return (loaded.more_above and row < MARGIN) or (loaded.more_below and below < MARGIN)


def _extra(screenful: int) -> int:
    """How many more stories must lie below the place, on a screen that would use up much of the margin."""
    return max(0, screenful - MARGIN // 2)


async def read_around(
    stories: Stories,
    session: ViewSession,
    place: Place | None,
    previous: LoadedRange,
    subscribed: Container[int],
    page: int,
    screenful: int,
) -> LoadedRange:
    """A `place` of None is the very top. The range matches `previous` until `place` nears one of its ends."""
    view, row = session.view, _row(session.view, previous.stories, place)
    above, below = row, len(previous.stories) - row - _extra(screenful)
    if min(above, below) < MARGIN:
        above, below = (page if side < MARGIN else min(side, MOST_ON_A_SIDE) for side in (above, below))
    below += _extra(screenful)
    found = await stories.around(view, place, above + 1, below + 1, session.unfolded)
    row = _row(view, found, place)
    more_above, more_below = row > above, len(found) - row > below
    if view.only_unseen or view.favourites or view.lists_kept:
        ends = found[0].place if more_above else top(view), found[-1].place if more_below else bottom(view)
        read = PlaceRange(max(ends), min(ends))
        places = {story.place for story in found}
        gone = {
            story.id: story.place
            for story in previous.stories
            if read.holds(story.place) and story.place not in places
        }
        left = await _just_left(stories, view, gone, subscribed)
        # A story that was unstarred and starred again has a new place, which it takes at the next visit.
        left_ids = {story.id for story in left}
        found = [story for story in found if story.id not in left_ids] + left
        found.sort(key=lambda story: story.place, reverse=not view.oldest_first)
        found = _folded_as_before(found, previous, session.folds.opened)
        row = _row(view, found, place)
    wanted = [session.folds.with_open_fold(story) for story in found[max(0, row - above) : row + below]]
    if view.query:
        wanted = await _with_passages(stories, view.query, wanted, previous)
    return range_type(view)(wanted, more_above or row > above, more_below or len(found) > row + below)


def _row(view: View, stories: list[Story], place: Place | None) -> int:
    return 0 if place is None else range_type(view)(stories).row_at(place)


async def _with_passages(
    stories: Stories, query: str, found: list[Story], previous: LoadedRange
) -> list[Story]:
    known = {story.id: story.passage for story in previous.stories}
    if new := [story for story in found if story.id not in known]:
        known |= await stories.passages(query, new)
    return [replace(story, passage=known.get(story.id, "")) for story in found]


async def _just_left(
    stories: Stories, view: View, gone: dict[int, Place], subscribed: Container[int]
) -> list[Story]:
    """Stories that left the view by being seen, unstarred or unlabelled. They stay, so that no card moves."""
    return [
        replace(story, place=gone[story.id])  # a fuller duplicate has another's place
        for story in await stories.by_ids(gone)
        if view.lists_kept or (story.seen and story.feed_id in subscribed)
    ]


def _folded_as_before(
    found: list[Story], previous: LoadedRange, opened: Container[PlaceRange]
) -> list[Story]:
    """Restore the previous folds.

    Once a flood's first cards are seen, a view of unseen stories would bring the next ones out of the fold.
    """
    folds = {story.id: story.fold for story in previous.stories if story.fold and story.fold.stories}
    cards = []
    for _feed_id, run in groupby(found, lambda story: story.first_copy.feed_id):
        begun, hidden = False, None
        for story in run:
            if hidden and hidden.holds(story.place):
                continue
            begun = begun or (story.seen and not story.favourite)
            if begun and (fold := folds.get(story.id)) and fold.span not in opened:
                hidden = fold.span.inside
                cards.append(replace(story, fold=fold))
            else:
                cards.append(story)
    return cards
