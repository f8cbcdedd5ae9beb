"""The folds of one view session: which are open, which were scrolled past, and which cards stay out."""

import asyncio
from collections.abc import Container, Iterable
from dataclasses import replace

from towpath.gui.context import Context
from towpath.model.stories import Fold, Place, PlaceRange, Story, View

MOST_OPEN = 50


class FoldState:
    def __init__(
        self, context: Context, view: View, opened: Iterable[PlaceRange], pinned: Iterable[Place]
    ) -> None:
        self.opened = list(opened)
        # Cards that have been on screen. They stay unfolded when new stories lengthen their flood.
        self.pinned = set(pinned)
        self._ever_opened = set(self.opened)
        self._context = context
        self._stories = context.library.stories
        self._view = view
        self._passed: dict[Fold, asyncio.Task[list[int]]] = {}

    @property
    def spans(self) -> list[PlaceRange]:
        """The ranges in which nothing may be folded."""
        return self.opened + [PlaceRange(place, place) for place in self.pinned]

    def pin(self, stories: Iterable[Story]) -> None:
        """Pin `stories`, except those from an opened fold, which the user may want to close again."""
        insides = [span.inside for span in self._ever_opened]
        self.pinned |= {
            story.place for story in stories if not any(span.holds(story.place) for span in insides)
        }

    def with_open_fold(self, story: Story) -> Story:
        """Give the card from which a fold was opened an empty fold, so that it offers to close it."""
        span = next((span for span in self.opened if self._card_of(span) == story.place), None)
        return replace(story, fold=Fold(span, 0)) if span and not story.fold else story

    async def toggle(self, fold: Fold) -> None:
        if not fold.stories:
            inside = fold.span.inside
            self.opened = [
                span for span in self.opened if not inside.holds(self._card_of(span)) and span != fold.span
            ]
            self.pinned = {place for place in self.pinned if not inside.holds(place)}
            return
        marking = self._passed.pop(fold, None)
        if marking and self._view.only_unseen:
            # Scrolling past the fold marked its stories seen, which would hide them in this view.
            await self._stories.mark_seen(await marking, False)
        self.opened = [*self.opened, fold.span][-MOST_OPEN:]
        self._ever_opened.add(fold.span)

    def mark_passed(self, fold: Fold, feed_id: int, spared: Container[int]) -> None:
        """Mark the stories in `fold` seen, except those in `spared`."""

        async def mark() -> list[int]:
            unseen = await self._stories.unseen_in(self._view, fold, feed_id)
            if marked := [story_id for story_id in unseen if story_id not in spared]:
                await self._stories.mark_seen(marked)
            return marked

        if fold.stories and fold not in self._passed:
            self._passed[fold] = self._context.save(mark())

    def _card_of(self, span: PlaceRange) -> Place:
        """The place of the card that a fold is under."""
        return span.oldest if self._view.oldest_first else span.newest
