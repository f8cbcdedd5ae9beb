"""Marking many stories as seen at once, with undo."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from towpath.gui.actions.navigation import Navigation
from towpath.gui.actions.story_actions import StoryActions
from towpath.gui.context import Context
from towpath.gui.river.pane import RiverPane
from towpath.gui.view_names import key_of
from towpath.model.stories import WHOLE_RIVER, PlaceRange, View
from towpath.model.translation import _


class BulkMarking:
    def __init__(
        self, context: Context, navigation: Navigation, stories: StoryActions, river: RiverPane
    ) -> None:
        self._context = context
        self._navigation = navigation
        self._stories = stories
        self._river = river

    def mark_all(self) -> None:
        views = self._selected_views()
        if views == [self._river.view]:
            self._mark_sparing_new(WHOLE_RIVER, _("Marked all as seen."), reload=True)
        else:
            self._mark(views, _("Marked all as seen."), reload=True)

    def mark_older(self, age: timedelta) -> None:
        before = self._context.library.clock.now() - age
        self._mark(self._selected_views(), _("Marked the older stories as seen."), before=before, reload=True)

    def mark_above(self) -> None:
        self._mark_beside(not self._river.view.oldest_first, _("Marked the stories above as seen."))

    def mark_below(self) -> None:
        self._mark_beside(self._river.view.oldest_first, _("Marked the stories below as seen."))

    def _selected_views(self) -> list[View]:
        """The sidebar's selection. If that is the view on screen, its search applies too."""
        views, shown = self._navigation.selection(), self._river.view
        return [shown] if [key_of(view) for view in views] == [key_of(shown)] else views

    def _mark_beside(self, newer: bool, message: str) -> None:
        if story := self._stories.target():
            if newer:
                self._mark_sparing_new(WHOLE_RIVER.above(story.place), message, reload=False)
            else:
                self._mark([self._river.view], message, WHOLE_RIVER.below(story.place), reload=False)

    def _mark_sparing_new(self, span: PlaceRange, message: str, *, reload: bool) -> None:
        """Stories that arrived out of sight stay unseen, since the user has had no chance to see them."""
        river = self._river
        if river.session.newest:
            span = span.within(PlaceRange(river.session.newest, WHOLE_RIVER.oldest))
        if not river.pill.isHidden():
            message = f"{message} {_('The new stories stay unseen.')}"
        self._mark([river.view], message, span, reload=reload)

    def _mark(
        self,
        views: Sequence[View],
        message: str,
        span: PlaceRange = WHOLE_RIVER,
        *,
        before: datetime | None = None,
        reload: bool,
    ) -> None:
        """With `reload`, the stories leave a view of unseen stories at once."""
        stories, river = self._context.library.stories, self._river

        async def mark() -> None:
            async def undo() -> None:
                for each in undos:
                    await each()

            undos = [await stories.mark_all_seen(view, span, before) for view in views]
            self._context.tell(message, undo)
            if reload and (river.view.only_unseen or river.view.favourites):
                river.reload_view()

        self._context.save(mark())
