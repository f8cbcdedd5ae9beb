"""The river as the window sees it: one view at a time, kept up to date without losing the reader's place."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from gettext import gettext as _
from gettext import ngettext
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river import empty, loading
from towpath.gui.river.card import LEAST_HEIGHT
from towpath.gui.river.delegate import Stop
from towpath.gui.river.footer import Footer
from towpath.gui.river.model import LoadedRange
from towpath.gui.river.scroll_bar import LANDMARKS, RiverScrollBar
from towpath.gui.river.story_list import Anchor, StoryList
from towpath.gui.river.view_session import ViewSession
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.runtime.timers import each_minute, once
from towpath.gui.view_names import key_of
from towpath.gui.widgets import formatting, screen_reader
from towpath.gui.widgets.basic import button
from towpath.library.stories import COUNT_UP_TO
from towpath.logic.search.query import completing, parse
from towpath.model.errors import TowpathError
from towpath.model.status import Change
from towpath.model.stories import Fold, Place, Story, View

if TYPE_CHECKING:
    from towpath.gui.window.welcome import Welcome

SAVE_AFTER_MILLISECONDS = 1000
FOOT_OF_THE_RIVER = Anchor(Place(-1, 0, 0, 0), 0)


class RiverPane(QWidget):
    filled = Signal()

    def __init__(
        self, context: Context, images: ImageLoader, catalogue: Catalogue, view: View, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.visit = ViewSession(context, view)
        self.held_still = False  # while a story is open, nothing flows in
        self._asked = view  # the visit's may have its last word completed
        self._context = context
        self._images = images
        self._catalogue = catalogue
        self._jumping = True  # the cards do not yet show the visit's place
        self._afresh = True  # nor its view
        self._turn = 0  # a read that began in an earlier turn is out of date
        self._looked_away: Stop | None = None
        self._earlier: dict[str, ViewSession] = {}
        self._failure: str | None = None

        self.foot = Footer(context)
        self.cards = StoryList(context, images, self.foot)
        self.gauge = RiverScrollBar(self.cards)
        self.empty = empty.EmptyRiver(context.theme)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.cards)
        self._pages.addWidget(self.empty)
        self.pill = button("", self.go_to_top, "pill")
        self.pill.setParent(self)
        self.pill.setIconSize(QSize(14, 14))
        self.pill.hide()
        context.theme.set_icon(self.pill, "up", "on_accent")
        self.setFocusProxy(self.cards)

        self._reader = Reloader(context, self, self._read, rest=0)
        Reloader(context, self, self._changed, Change.STORIES, Change.MARKS, rest=0.25, busy_rest=0.15)
        Reloader(context, self, self._rules_changed, Change.RULES)
        self._measurer = Reloader(context, self, self._measure, Change.STORIES, rest=0.5, busy_rest=1.5)
        Reloader(context, self, self._progressed, Change.PROGRESS)
        self._counter = Reloader(context, self, self._count_new)
        self._saver = once(self, SAVE_AFTER_MILLISECONDS, self._save)
        self._ages = each_minute(self, self.cards.repaint_cards)
        self.cards.moved.connect(self._moved)
        self.cards.passed.connect(self._passed)
        self.cards.fold_chosen.connect(self.toggle_fold)
        self.gauge.dragged.connect(lambda place: self._jump(Anchor(place, 0)))
        for signal in (self.cards.end_wanted, self.gauge.end_wanted):
            signal.connect(lambda top: self._jump(None if top else FOOT_OF_THE_RIVER))
        self.cards.verticalScrollBar().sliderReleased.connect(self._reader.request)
        catalogue.changed.connect(self._feeds_changed)
        catalogue.changed.connect(lambda: self._reader.request() if self.view.only_unseen else None)
        self._reader.request()

    @cached_property
    def welcome(self) -> "Welcome":
        from towpath.gui.window.welcome import Welcome

        return Welcome(self._context)

    @property
    def view(self) -> View:
        return self.visit.view

    @property
    def ready(self) -> bool:
        """The cards show the view and the place that were last asked for."""
        return not self._jumping

    def show_view(self, view: View) -> None:
        if view == self._asked:
            return
        self._asked = view
        self.leave()
        if self.visit.follows_news:
            self._earlier[key_of(self.view)] = self.visit
        self.visit, self._looked_away = ViewSession(self._context, view), None
        if self.visit.follows_news and (earlier := self._earlier.get(key_of(view))):
            self.visit.continue_from(earlier)
        self.pill.hide()
        self.start_afresh()
        self._reader.restart()  # a slow search that has been typed over

    def start_afresh(self) -> None:
        """Read the view again, without the stories that were only lingering in it."""
        self._afresh = True
        self._jump(self.visit.anchor)

    def go_to_top(self) -> None:
        self._jump(None)

    def go_to(self, moment: datetime) -> None:
        """To the last story before `moment`."""
        self._jump(Anchor(Place.just_below(moment), 0))

    def toggle_fold(self, story: Story) -> None:
        async def toggle(visit: ViewSession, fold: Fold) -> None:
            await visit.unfolding.toggle(fold)
            cards, inside = self.cards, fold.span.inside
            if cards.current and inside.holds(cards.current.place):
                cards.select(cards.river.stretch.row_of(story))
            if cards.anchor and inside.holds(cards.anchor.place):
                self._jump(Anchor(story.place, 0))
            self._turn += 1
            self._reader.request()
            self._measurer.request()
            shown = ngettext("{count} more story shown", "{count} more stories shown", fold.stories)
            said = shown.format(count=formatting.number(fold.stories)) if fold.stories else _("Folded away")
            screen_reader.announce(self.cards, said)

        if story.fold:
            self._context.run(toggle(self.visit, story.fold), self)

    def leave(self) -> None:
        self.visit.save(leaving=True)

    def _jump(self, anchor: Anchor | None) -> None:
        self.cards.halt()
        self.visit.anchor, self._jumping = anchor, True
        self._turn += 1
        self._reader.request()

    async def _changed(self) -> None:
        self._reader.request()

    async def _rules_changed(self) -> None:
        self._reader.request()
        self._measurer.request()

    async def _measure(self) -> None:
        await self._context.launched.wait()
        visit, held = self.visit, self.cards.river.stretch
        if self._afresh or held.fits(loading.PAGE):
            return
        with suppress(TowpathError):  # reading the cards will say so
            landmarks = await self._context.library.stories.landmarks(visit.view, visit.unfolded, LANDMARKS)
            if visit is self.visit:
                self.gauge.measure(landmarks)

    async def _progressed(self) -> None:
        self._show_page()

    async def _read(self) -> None:
        launched = self._context.launched
        if not self._jumping:
            await launched.wait()
        if self.cards.verticalScrollBar().isSliderDown():
            return  # the rows must not shift under the handle
        visit, turn, anchor = self.visit, self._turn, self._wanted_anchor()
        if anchor and not self._jumping:
            visit.unfolding.keep(self.cards.on_screen())
        held = LoadedRange() if self._afresh else self.cards.river.stretch
        stories, main = self._context.library.stories, key_of(visit.view) == "river"
        subscribed = {feed.id for feed in self._catalogue.feeds.values() if not (main and feed.apart)}
        page = loading.PAGE if launched.is_set() else self.window().height() // LEAST_HEIGHT + 2
        try:
            place = anchor and anchor.place
            stretch = await loading.read_around(stories, visit, place, held, subscribed, page)
            self._failure = None
        except TowpathError as error:
            stretch, self._failure = held, str(error)
            if held.stories:
                raise
        anchor, query = self._wanted_anchor(), visit.view.query
        if turn != self._turn or not stretch.covers(anchor and anchor.place):
            self._reader.request()
        elif self._afresh and not stretch.stories and completing(query) != query:
            visit.view = replace(visit.view, query=completing(query))  # the last word may be unfinished
            self._reader.request()
        elif not self.cards.verticalScrollBar().isSliderDown():
            self._show(stretch, anchor)

    def _wanted_anchor(self) -> Anchor | None:
        if self._jumping:
            return self.visit.anchor
        unattended = self.held_still or not self._on_display
        return self.cards.anchor or (self.cards.here() if unattended else None)

    def _show(self, stretch: LoadedRange, anchor: Anchor | None) -> None:
        away = self._looked_away
        catching_up = self.cards.anchor and self.visit.has_news_above_stop
        if away and not catching_up and stretch.stories and stretch.stories[0].place > away.place:
            self.visit.stop = away
        if self._afresh or (self._jumping and anchor is None):
            self.cards.select(None)
        if self._afresh or stretch.fits(loading.PAGE):
            self.gauge.measure([])
        if self.gauge.isHidden():
            self._measurer.request()
        jumped, self._jumping, self._afresh = self._jumping, False, False
        self.cards.hold(stretch, anchor, self.visit.stop, parse(self.view.query))
        self.visit.unfolding.kept &= {story.place for story in stretch.stories}
        if jumped and self.cards.anchor and self.cards.anchor.place.story_id == 0:
            self.cards.anchor = self.visit.anchor = self.cards.here()  # from a date to the story found there
        self._feeds_changed()
        self._counter.request()
        self.filled.emit()

    def _feeds_changed(self) -> None:
        feed_id = self.view.feed_id
        self.foot.show_feed(None if feed_id is None else self._catalogue.feeds.get(feed_id))
        self._show_page()

    def _show_page(self) -> None:
        page: QWidget = self.empty
        if self._jumping:
            return
        if self.cards.river.stories or not (self._catalogue.loaded or self._failure):
            page = self.cards
        elif self._failure:
            self.empty.show_notice(empty.unreadable(self._failure))
        elif not self._catalogue.feeds and key_of(self.view) == "river":
            page = self.welcome
        else:
            progress = self._context.library.progress
            self.empty.show_notice(empty.explain(self.view, self._catalogue.feeds_in(self.view), progress))
        if page is not self._pages.currentWidget():
            had_focus = self.isAncestorOf(self.window().focusWidget() or self)
            if self._pages.indexOf(page) < 0:
                self._pages.addWidget(page)
            elsewhere = None if had_focus else self.window().focusWidget()
            self._pages.setCurrentWidget(page)
            self.setFocusProxy(page)
            (elsewhere or page).setFocus()

    @property
    def _on_display(self) -> bool:
        return self.isVisible() and not self.window().isMinimized()

    def _moved(self) -> None:
        if self._jumping:
            return
        cards = self.cards
        self.visit.anchor = cards.anchor
        self.gauge.follow()
        if cards.anchor:
            self.visit.unfolding.keep(cards.on_screen())
        if loading.runs_short(cards.river.stretch, cards.rows_on_screen().start):
            self._reader.request()
        if self._on_display and (shown := cards.on_screen()):
            if self.visit.note_shown(cards.river.stories[cards.first_whole_row()].place):
                self._counter.request()
            for story in shown:
                self._images.want_preview(story)
        self._save_soon()

    def _passed(self, stories: list[Story]) -> None:
        self.visit.note_passed(stories)
        self._save_soon()

    def _save_soon(self) -> None:
        if not self._saver.isActive():
            self._saver.start()

    def _save(self) -> None:
        self.visit.save()

    async def _count_new(self) -> None:
        visit, count = self.visit, 0
        if visit.follows_news and visit.newest and self.cards.anchor:
            count = await self._context.library.stories.count_newer(visit.view, visit.newest)
        if visit is self.visit:
            amount = formatting.number(count) + ("+" if count >= COUNT_UP_TO else "")
            self.pill.setText(
                ngettext("{count} new story", "{count} new stories", count).format(count=amount)
            )
            self.pill.setVisible(count > 0)
            self._place_pill()

    def _place_pill(self) -> None:
        if self.pill.isHidden():
            return
        self.pill.adjustSize()
        self.pill.move((self.width() - self.pill.width()) // 2, 8)
        self.pill.raise_()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_pill()

    def showEvent(self, event: QShowEvent) -> None:
        self._ages.start()
        if not self._jumping:
            self._reader.request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._ages.stop()

    def event(self, event: QEvent) -> bool:
        # What flows in while the reader is in another program gets a line under it.
        if event.type() == QEvent.Type.WindowDeactivate and self.visit.newest and self.visit.follows_news:
            self._looked_away = Stop(self.visit.newest, self._context.library.clock.now())
        elif event.type() == QEvent.Type.WindowActivate:
            self._looked_away = None
        return super().event(event)
