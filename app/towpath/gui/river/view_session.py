"""The user's progress through one view: the scroll position, and the stories shown and passed."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from towpath.gui.context import Context
from towpath.gui.river import order
from towpath.gui.river.delegate import Stop
from towpath.gui.river.fold_state import FoldState
from towpath.gui.river.model import LoadedRange
from towpath.gui.river.story_list import Anchor
from towpath.gui.view_names import key_of
from towpath.model.clock import TOLERANCE
from towpath.model.stories import Place, PlaceRange, Story, View, from_millis, to_millis

SHORT_ABSENCE = timedelta(minutes=30)


class Position(NamedTuple):
    """All that is needed to show a view exactly as it was."""

    view: View
    anchor: Anchor | None
    selected: Place | None = None
    loaded: LoadedRange | None = None  # has the cards that "Only unseen" would no longer find
    pinned: frozenset[Place] = frozenset()


def order_setting(view: View) -> str:
    """The name under which it is remembered that `view` is oldest first."""
    return f"oldest-first.{key_of(view)}"


class ViewSession:
    def __init__(self, context: Context, view: View) -> None:
        oldest_first = not view.query and context.library.settings.remembered(order_setting(view), False)
        self.view = view = replace(view, oldest_first=oldest_first)
        # Searches, Starred, labels and Muted have no "You stopped here" line and no count of new stories.
        self.tracks_new = not (view.query or view.lists_kept or view.muted)
        self.anchor: Anchor | None = None
        self.newest: Place | None = None  # of the stories that have been on screen
        self.stop: Stop | None = None
        # Oldest first, `find_start` must run before any cards are loaded.
        self.needs_start = oldest_first and self.tracks_new
        self.opens_at_unseen = self.needs_start  # until the user asks for another place
        self._last_visit: Stop | None = None  # its top story, if it too was oldest first
        self._context = context
        # Favourites holds only what is still to be read, so it always opens at the top.
        self._name = None if view.query or view.favourites else f"place.{key_of(view)}"
        self._passed: set[int] = set()
        self._marked_by_hand: set[int] = set()  # scrolling must not change these
        self._saved: object = None
        self._last_active = context.library.clock.now()
        opened = []
        if self._name and (state := context.library.settings.remembered(self._name)):
            same_order = state.get("oldest_first", False) == oldest_first
            spans = state.get("opened", ()) if same_order else ()
            opened = [PlaceRange(Place(*newest), Place(*oldest)) for newest, oldest in spans]
            if state["anchor"]:
                self.anchor = Anchor(Place(*state["anchor"]), state["offset"])
            if state["newest"] and self.tracks_new:
                self.newest = Place(*state["newest"])
                when = from_millis(state["when"])
                if not oldest_first:
                    self.stop = Stop(self.newest, when)
                elif same_order:
                    self._last_visit = Stop(self.anchor.place if self.anchor else order.top(view), when)
        self.folds = FoldState(context, view, opened, [self.anchor.place] if self.anchor else [])

    def continue_from(self, earlier: "ViewSession") -> None:
        """After a short time in another view, restore the "You stopped here" line and the pinned cards."""
        brief = self._context.library.clock.now() - earlier._last_active < SHORT_ABSENCE
        if earlier.view.oldest_first != self.view.oldest_first:
            return
        if brief and self.view.oldest_first:
            self.stop, self._last_visit = earlier.stop, None
            self.opens_at_unseen = earlier.opens_at_unseen
        elif brief and earlier.has_new_above_stop:
            self.stop = earlier.stop
        if brief and self.anchor:
            self.folds.pinned |= earlier.folds.pinned

    async def find_start(self) -> None:
        """Find the oldest unseen story, and the first unseen one from where the last visit ended."""
        stories, unseen = self._context.library.stories, order.unseen(self.view)
        await self.note_all_shown()
        if (visit := self._last_visit) and (story := await order.first_from(stories, unseen, visit.place)):
            self.stop = Stop(story.place, visit.moment)
        first = await order.first_from(stories, unseen, None)
        if self.opens_at_unseen:
            self.anchor = Anchor(first.place if first else order.bottom(self.view))
            self.folds.pin([first] if first else [])
        self.needs_start = self.opens_at_unseen = False

    async def note_all_shown(self) -> None:
        """From now on, only stories that arrive later are new."""
        for story in await self._context.library.stories.older(self.view, limit=1):
            self.note_shown(story.place)

    @property
    def has_unsaved_marks(self) -> bool:
        return bool(self._passed)

    @property
    def unfolded(self) -> list[PlaceRange]:
        """The ranges that must not be folded, which include the "You stopped here" line."""
        return self.folds.spans + ([PlaceRange(self.stop.place, self.stop.place)] if self.stop else [])

    @property
    def has_new_above_stop(self) -> bool:
        return bool(self.stop and self.newest and self.newest > self.stop.place)

    def note_shown(self, place: Place) -> bool:
        """Record that the story at `place` is on screen. Returns whether it is the newest so far."""
        # A newest place in the future was noted while the clock was fast, and its story has since moved.
        future = to_millis(self._context.library.clock.now() + TOLERANCE)
        if self.newest and place <= self.newest and not place.at <= future < self.newest.at:
            return False
        self.newest = place
        if not self.view.starred:  # there, a place is the time of a star and says nothing of the river
            self._context.save(self._context.library.stories.note_shown(place))
        return True

    def note_passed(self, stories: Iterable[Story]) -> None:
        if not self._context.preferences.scrolling_marks_seen:
            return
        shown = [story for story in stories if self.newest and story.place <= self.newest]
        for story in shown:
            if story.fold:
                self.folds.mark_passed(story.fold, story.first_copy.feed_id, self._marked_by_hand)
        self._passed |= {story.id for story in shown if not story.seen} - self._marked_by_hand

    def leave_alone(self, story: Story) -> None:
        """Stop scrolling from marking `story`, because the user has marked it by hand."""
        self._marked_by_hand.add(story.id)
        self._passed.discard(story.id)

    def save(self, *, leaving: bool = False) -> None:
        context, library = self._context, self._context.library
        self._last_active = library.clock.now()
        if self._passed:
            context.save(library.stories.mark_seen(self._passed))
            self._passed = set()
        opened = self.folds.opened
        if self._name and (leaving or self._saved != (self.anchor, self.newest, opened)):
            self._saved = (self.anchor, self.newest, opened)
            place, offset = self.anchor or (None, 0)
            when = to_millis(self._last_active)
            state = {"anchor": place, "offset": offset, "newest": self.newest, "when": when, "opened": opened}
            state["oldest_first"] = self.view.oldest_first
            context.save(library.settings.remember(self._name, state))
