"""Opening the next unseen story, in this view or in the next feed or folder that has any."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext

from towpath.gui.actions.history import History
from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.river.pane import RiverPane
from towpath.gui.view_names import key_of, title_of
from towpath.model.stories import Place, Story, View
from towpath.model.translation import _


class NextUnseen:
    def __init__(
        self,
        context: Context,
        catalogue: Catalogue,
        navigation: Navigation,
        history: History,
        stories: StoryActions,
        river: RiverPane,
    ) -> None:
        self._context = context
        self._library = context.library
        self._catalogue = catalogue
        self._navigation = navigation
        self._history = history
        self._stories = stories
        self._river = river
        self._opening = asyncio.Lock()  # quick presses take turns, so that each opens one story

    def open(self) -> None:
        self._context.run(self._open(), self._river)

    def read_on(self) -> None:
        """Scroll down by a page or, at the end of an article, open the next unseen story."""
        if self._stories.page_down():
            return
        if self._river.session.tracks_new:
            self.open()
        else:
            self._stories.step(1)  # starred and searched-for stories are wanted even if seen

    async def _open(self) -> None:
        async with self._opening:
            view = self._river.view
            self._river.session.save()
            await self._context.saved()  # stories that were just opened or passed must count as seen
            story = await self._next_here()
            following = None if story else await self._following_view()
            if self._river.view != view:
                return
            if following:
                self._navigation.show_view(following)
                self._context.tell(_("On to “{name}”.").format(name=title_of(following, self._catalogue)))
                view = self._river.view
                story = await self._library.stories.first_unseen(view)
            if story is None:
                self._context.tell(_("No more unseen stories."))
            elif self._river.view == view:
                with self._history.not_recording() if following else nullcontext():  # showing it was the jump
                    self._go_to_and_open(story)

    def _go_to_and_open(self, story: Story) -> None:
        """Scroll to a card on this screen or the next. Otherwise jump, which Back can take back."""
        river, cards = self._river, self._river.cards
        row = cards.loaded.row_of(story) if river.ready else None
        shown = cards.rows_on_screen()
        if row is not None and shown.start <= row <= shown.stop + len(shown):
            self._stories.open(story)
            cards.select(row)
            cards.reveal(row)
        else:
            river.go_to_story(story.place)
            self._stories.open(story)

    async def _next_here(self) -> Story | None:
        """The first unseen story from the user's position down, or else the first above it."""
        view, stories, opened = self._river.view, self._library.stories, self._stories.story
        story = await stories.first_unseen(view, self._position()) or await stories.first_unseen(view)
        # The open story is unseen if the user has marked it so, to keep it for later.
        return None if story and opened and story.id == opened.id else story

    def _position(self) -> Place | None:
        """The open story's place, or else the place just before the selected or topmost card."""
        if self._stories.story:
            return self._stories.story.place
        cards = self._river.cards
        if not (self._river.ready and (shown := cards.on_screen())):
            return None
        place = (cards.current if cards.current in shown else shown[0]).place
        return place._replace(story_id=place.story_id + (-1 if self._river.view.oldest_first else 1))

    async def _following_view(self) -> View | None:
        """The next row of the sidebar that has unseen stories. After a feed, that is always a feed."""
        if not self._river.session.tracks_new:
            return None
        shown, rows = self._river.view, list(_sidebar_order(self._catalogue))
        start = next((at + 1 for at, view in enumerate(rows) if key_of(view) == key_of(shown)), 0)
        # Feeds that this view shows have just been searched, so what is unseen there is kept for later.
        searched = {feed.id for feed in self._catalogue.feeds_in(shown)} if start else set()
        unseen = (await self._library.stories.unseen_counts(most=1)).keys() - searched
        for view in rows[start:] + rows[:start] if unseen else ():
            fits = view.feed_id is not None or shown.feed_id is None
            if (
                fits
                and any(feed.id in unseen for feed in self._catalogue.feeds_in(view))
                and (story := await self._library.stories.first_unseen(view))
                and not (self._stories.story and story.id == self._stories.story.id)
            ):
                return view
        return None


def _sidebar_order(catalogue: Catalogue) -> Iterator[View]:
    """Each folder, then its subfolders, then its feeds."""
    inside: defaultdict[int | None, list[View]] = defaultdict(list)
    for folder in catalogue.folders.values():
        inside[folder.parent_id].append(View(folder_id=folder.id))
    for feed in catalogue.feeds.values():
        inside[feed.folder_id].append(View(feed_id=feed.id))

    def walk(folder_id: int | None) -> Iterator[View]:
        for view in inside[folder_id]:
            yield view
            if view.folder_id is not None:
                yield from walk(view.folder_id)

    return walk(None)
