"""Reading the stretch of the river around a place."""

from collections.abc import Container

from towpath.gui.river.model import Stretch
from towpath.library.stories import Stories
from towpath.model.stories import Place, Story, View

MARGIN = 30  # more is read when fewer stories than this are held on one side of the place
PAGE = 80
MOST_ON_A_SIDE = 120


def runs_short(held: Stretch, row: int) -> bool:
    return (held.more_above and row < MARGIN) or (held.more_below and len(held.stories) - row < MARGIN)


async def read_around(
    stories: Stories, view: View, place: Place | None, held: Stretch, subscribed: Container[int]
) -> Stretch:
    """None is the very top. The ends of `held` stay where they are until one of them comes near."""
    row = 0 if place is None else held.row_at(place)
    above, below = row, len(held.stories) - row
    if min(above, below) < MARGIN:
        above, below = (PAGE if side < MARGIN else min(side, MOST_ON_A_SIDE) for side in (above, below))
    found = await stories.newer(view, place, above + 1) if place else []
    found += await stories.older(view, place and place._replace(story_id=place.story_id + 1), below + 1)
    if view.only_unseen or view.starred:
        gone = {story.id for story in held.stories} - {story.id for story in found}
        found += await _lingering(stories, view, gone, subscribed)
        found.sort(key=lambda story: story.place, reverse=True)
    row = 0 if place is None else Stretch(found).row_at(place)
    return Stretch(found[max(0, row - above) : row + below], row > above, len(found) > row + below)


async def _lingering(stories: Stories, view: View, gone: set[int], subscribed: Container[int]) -> list[Story]:
    """A story that was just seen or unstarred stays, so that nothing slides away while it is being read."""
    return [
        story
        for story in await stories.by_ids(gone)
        if (not story.starred if view.starred else story.seen and story.feed_id in subscribed)
    ]
