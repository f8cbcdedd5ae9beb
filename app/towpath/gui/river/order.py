"""What "above" and "below" mean in a view, which is either newest first or oldest first."""

from bisect import bisect_left
from dataclasses import replace

from towpath.gui.river.model import LoadedRange
from towpath.library.stories import Stories
from towpath.model.stories import WHOLE_RIVER, Place, Story, View


class OldestFirstRange(LoadedRange):
    """Neighbouring stories of one view, oldest first."""

    def row_at(self, place: Place) -> int:
        return bisect_left(self.stories, place, key=lambda story: story.place)

    def covers(self, place: Place | None) -> bool:
        if place is None:
            return not self.more_above
        return not (
            (self.more_above and place < self.stories[0].place)
            or (self.more_below and place > self.stories[-1].place)
        )


def range_type(view: View) -> type[LoadedRange]:
    return OldestFirstRange if view.oldest_first else LoadedRange


def top(view: View) -> Place:
    """A place above every story."""
    return WHOLE_RIVER.oldest if view.oldest_first else WHOLE_RIVER.newest


def bottom(view: View) -> Place:
    """A place below every story."""
    return WHOLE_RIVER.newest if view.oldest_first else WHOLE_RIVER.oldest


def after(view: View, place: Place) -> Place:
    """The next possible place below `place`."""
    return place._replace(story_id=place.story_id + (1 if view.oldest_first else -1))


def unseen(view: View) -> View:
    return replace(view, only_unseen=True)


async def first_from(stories: Stories, view: View, place: Place | None) -> Story | None:
    """The story at `place` or next below it, even if it is in a fold. None is the top."""
    found = await stories.around(view, place, 0, 1, [WHOLE_RIVER])
    return found[0] if found else None


async def count_above(stories: Stories, view: View, place: Place) -> int:
    return await (stories.count_older if view.oldest_first else stories.count_newer)(view, place)


async def count_below(stories: Stories, view: View, place: Place) -> int:
    return await (stories.count_newer if view.oldest_first else stories.count_older)(view, place)
