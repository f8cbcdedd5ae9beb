"""The river pane: loads the stories of one view, and reloads them without moving the scroll position."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river import empty, loading, order
from towpath.gui.river.delegate import Stop, layout_class
from towpath.gui.river.footer import Footer
from towpath.gui.river.layouts.choice import LayoutKind, layout_of, remember_layout
from towpath.gui.river.model import LoadedRange
from towpath.gui.river.pills import Pills
from towpath.gui.river.scroll_bar import LANDMARKS, RiverScrollBar
from towpath.gui.river.story_list import Anchor, StoryList
from towpath.gui.river.view_session import Position, ViewSession, order_setting
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.runtime.timers import each_minute, once
from towpath.gui.view_names import key_of
from towpath.gui.widgets import formatting, screen_reader
from towpath.logic.search.query import completing, parse
from towpath.model.errors import TowpathError
from towpath.model.status import Change
from towpath.model.stories import Fold, Place, Story, View
from towpath.model.translation import _, ngettext

if TYPE_CHECKING:
    from towpath.gui.river.welcome import Welcome

SAVE_AFTER_MILLISECONDS = 1000


class RiverState(Enum):
    """How far the cards are behind what was last asked for. A completed load leads to READY."""

    LOADING_VIEW = auto()  # the cards are out of date, and none of them will be reused
    JUMPING = auto()  # the cards are of the right view, but not yet at the session's anchor
    READY = auto()  # the cards are in place, and the session's anchor follows their scrolling


class RiverPane(QWidget):
    filled = Signal()  # a load has been shown
    jumping = Signal()  # the user is about to leave this place for another in the same view
    layout_changed = Signal(object)  # the new LayoutKind
    import_wanted = Signal(object)  # a Path, or None to choose one
    feed_wanted = Signal(str)

    def __init__(
        self, context: Context, images: ImageLoader, catalogue: Catalogue, view: View, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.session = ViewSession(context, view)
        self.layout_kind = layout_of(context, view)
        self.story_open = False  # if so, new stories do not move the cards
        self._requested_view = view  # before any completion of its last search word
        self._context = context
        self._images = images
        self._catalogue = catalogue
        self._state = RiverState.LOADING_VIEW
        self._generation = 0  # incremented to discard a load in progress
        self._stop_while_away: Stop | None = None  # set while another window is active
        self._earlier_sessions: dict[str, ViewSession] = {}
        self._destination: Position | None = None  # of a jump that has more to restore than an anchor
        self._error: str | None = None

        self.footer = Footer(context)
        self.cards = StoryList(context, images, self.footer)
        self.scroll_bar = RiverScrollBar(self.cards)
        self.empty = empty.EmptyRiver(context.theme)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.cards)
        self._pages.addWidget(self.empty)
        self.pills = Pills(context, self.cards, self.session, self)
        self.pills.newest_wanted.connect(self.go_to_newest)
        self.pills.story_wanted.connect(self.go_to_story)
        self.pill = self.pills.new
        self.setFocusProxy(self.cards)

        self._loader = Reloader(context, self, self._load, rest=0)
        changes = (Change.STORIES, Change.SEEN, Change.STARS)
        Reloader(context, self, self._stories_changed, *changes, rest=0.25, busy_rest=0.15)
        Reloader(context, self, self._rules_changed, Change.RULES)
        self._landmark_loader = Reloader(
            context, self, self._load_landmarks, Change.STORIES, rest=0.5, busy_rest=1.5
        )
        Reloader(context, self, self._progressed, Change.PROGRESS)
        self._save_timer = once(self, SAVE_AFTER_MILLISECONDS, lambda: self.session.save())
        self._age_timer = each_minute(self, self.cards.repaint_cards)
        self.cards.moved.connect(self._moved)
        self.cards.passed.connect(self._passed)
        self.cards.url_chosen.connect(context.open_url)
        self.cards.fold_chosen.connect(self.toggle_fold)
        self.cards.end_wanted.connect(lambda top: self._go(self._end(top)))
        # A whole drag of the scroll bar is one jump.
        self.scroll_bar.sliderPressed.connect(self.jumping)
        self.scroll_bar.dragged.connect(lambda place: self._jump(Anchor(place)))
        self.scroll_bar.end_wanted.connect(lambda top: self._jump(self._end(top)))
        self.cards.verticalScrollBar().sliderReleased.connect(self._loader.request)
        catalogue.changed.connect(self._feeds_changed)
        catalogue.changed.connect(lambda: self._loader.request() if self.view.only_unseen else None)
        self._loader.request()

    @cached_property
    def welcome(self) -> "Welcome":
        from towpath.gui.river.welcome import Welcome  # only an empty library shows it

        welcome = Welcome(self._context)
        welcome.import_wanted.connect(self.import_wanted)
        welcome.feed_wanted.connect(self.feed_wanted)
        return welcome

    @property
    def view(self) -> View:
        return self.session.view

    @property
    def ready(self) -> bool:
        return self._state is RiverState.READY

    def show_view(self, view: View) -> None:
        if view != self._requested_view:
            self._start_session(view)

    def set_oldest_first(self, oldest_first: bool) -> None:
        async def change(view: View) -> None:
            if self.ready and self.view.oldest_first and (here := self.cards.here()):
                self.session.anchor = Anchor(here.place)  # None would now mean the newest story
            self.leave()
            await self._context.library.settings.remember(order_setting(view), oldest_first or None)
            if view == self._requested_view:
                self._start_session(view)

        self._context.save(change(self._requested_view))

    def _start_session(self, view: View) -> None:
        self._requested_view = view
        self.leave()
        if self.session.tracks_new:
            self._earlier_sessions[key_of(self.view)] = self.session
        self.session, self._stop_while_away = ViewSession(self._context, view), None
        if self.session.tracks_new and (earlier := self._earlier_sessions.get(key_of(view))):
            self.session.continue_from(earlier)
        self.pills.follow(self.session)
        self.layout_kind = layout_of(self._context, view)
        self.layout_changed.emit(self.layout_kind)
        self.reload_view()
        self._loader.restart()  # cancels a slow search that is no longer wanted

    def choose_layout(self, kind: LayoutKind) -> None:
        if kind is not self.layout_kind:
            self.layout_kind = kind
            remember_layout(self._context, self.view, kind)
            self.cards.switch_layout(kind)
            self.layout_changed.emit(kind)

    def reload_view(self) -> None:
        """Load the view from scratch, dropping the stories that no longer belong to it."""
        self._state = RiverState.LOADING_VIEW
        self._jump(self.session.anchor)

    def go_to_newest(self) -> None:
        self._go(self._end(top=not self.view.oldest_first))

    def go_to_day(self, day: date) -> None:
        """Scroll to the top of `day`, or of the next day below it that has stories."""
        edge = day if self.view.oldest_first else day + timedelta(days=1)
        self._go(Anchor(Place.just_below(datetime.combine(edge, time()).astimezone())))

    def go_to_story(self, place: Place) -> None:
        """Scroll to the story at `place` and select it. If it is in a fold, it comes out."""
        self.jumping.emit()
        self.go_to_position(Position(self.view, Anchor(place), place, pinned=frozenset([place])))

    def position(self) -> Position | None:
        """None while it is not yet known where the view opens."""
        session, cards = self.session, self.cards
        if self.ready:
            pinned = frozenset(story.place for story in cards.on_screen()) & session.folds.pinned
            selected = cards.current.place if cards.current else None
            return Position(self.view, cards.here(), selected, cards.loaded, pinned)
        return None if session.opens_at_unseen else self._destination or Position(self.view, session.anchor)

    def go_to_position(self, position: Position) -> None:
        """The view that `position` is in must have been shown first."""
        self.session.opens_at_unseen = False
        self.session.folds.pinned |= position.pinned
        self._jump(position.anchor)
        self._destination = position

    def toggle_fold(self, story: Story) -> None:
        async def toggle(session: ViewSession, fold: Fold) -> None:
            await session.folds.toggle(fold)
            cards, inside = self.cards, fold.span.inside
            if cards.current and inside.holds(cards.current.place):
                cards.select(cards.loaded.row_of(story))
            if cards.anchor and inside.holds(cards.anchor.place):
                self._jump(Anchor(story.place, 0))
            self._generation += 1
            self._loader.request()
            self._landmark_loader.request()
            shown = ngettext("{count} more story shown", "{count} more stories shown", fold.stories)
            said = shown.format(count=formatting.number(fold.stories)) if fold.stories else _("Folded away")
            screen_reader.announce(self.cards, said)

        if story.fold:
            self._context.run(toggle(self.session, story.fold), self)

    def leave(self) -> None:
        self.session.save(leaving=True)

    def _end(self, top: bool) -> Anchor | None:
        return None if top else Anchor(order.bottom(self.view))

    def _go(self, anchor: Anchor | None) -> None:
        """Jump at the user's request, which can be taken back."""
        self.jumping.emit()
        self.session.opens_at_unseen = False
        self._jump(anchor)

    def _jump(self, anchor: Anchor | None) -> None:
        self.cards.stop_scrolling()
        self.session.anchor, self._destination = anchor, None
        if self.ready:
            self._state = RiverState.JUMPING
        self._generation += 1
        self._loader.request()

    async def _stories_changed(self) -> None:
        self._loader.request()

    async def _rules_changed(self) -> None:
        self._loader.request()
        self._landmark_loader.request()

    async def _load_landmarks(self) -> None:
        await self._context.launched.wait()
        session = self.session
        if self._state is RiverState.LOADING_VIEW or self.cards.loaded.fits(loading.PAGE):
            return
        with suppress(TowpathError):  # loading the cards reports the same error
            landmarks = await self._context.library.stories.landmarks(
                session.view, session.unfolded, LANDMARKS
            )
            if session is self.session:
                self.scroll_bar.set_landmarks(landmarks, oldest_first=session.view.oldest_first)

    async def _progressed(self) -> None:
        self._show_page()

    async def _load(self) -> None:
        launched = self._context.launched
        if self.ready:
            await launched.wait()
        if self.cards.verticalScrollBar().isSliderDown():
            return  # the rows must not shift under the handle
        while self.session.needs_start:
            await self._find_start(self.session)
        session, generation, anchor = self.session, self._generation, self._wanted_anchor()
        if anchor and self.ready:
            session.folds.pin(self.cards.on_screen())
        previous = LoadedRange() if self._state is RiverState.LOADING_VIEW else self.cards.loaded
        if self._destination and self._destination.view == session.view:
            previous = self._destination.loaded or previous
        stories, main = self._context.library.stories, key_of(session.view) == "river"
        subscribed = {
            feed.id for feed in self._catalogue.feeds.values() if not (main and feed.effective.apart)
        }
        page = loading.PAGE if launched.is_set() else min(self._screenful, loading.MARGIN // 2) + 2
        try:
            place = anchor and anchor.place
            loaded = await loading.read_around(
                stories, session, place, previous, subscribed, page, self._screenful
            )
            self._error = None
        except TowpathError as error:
            loaded, self._error = previous, str(error)
            if previous.stories:
                raise
        anchor, query = self._wanted_anchor(), session.view.query
        nothing_found = self._state is RiverState.LOADING_VIEW and not loaded.stories
        if generation != self._generation or not loaded.covers(anchor and anchor.place):
            self._loader.request()
        elif nothing_found and completing(query) != query:
            session.view = replace(session.view, query=completing(query))  # the last word may be unfinished
            self._loader.request()
        elif not self.cards.verticalScrollBar().isSliderDown():
            self._show(loaded, anchor)

    async def _find_start(self, session: ViewSession) -> None:
        try:
            await session.find_start()
        except TowpathError:  # loading the cards reports the same error
            session.needs_start = False

    def _wanted_anchor(self) -> Anchor | None:
        """None is the very top, where new stories push the others down."""
        if not self.ready:
            return self.session.anchor
        unattended = self.story_open or not self._on_display
        return self.cards.anchor or (self.cards.here() if unattended else None)

    def _show(self, loaded: LoadedRange, anchor: Anchor | None) -> None:
        away = self._stop_while_away
        catching_up = self.cards.anchor and self.session.has_new_above_stop
        if away and not catching_up and loaded.stories and loaded.stories[0].place > away.place:
            self.session.stop = away
        if self._state is RiverState.LOADING_VIEW or (self._state is RiverState.JUMPING and anchor is None):
            self.cards.select(None)
        if self._state is RiverState.LOADING_VIEW or loaded.fits(loading.PAGE):
            self.scroll_bar.set_landmarks([])
        if self.scroll_bar.isHidden():
            self._landmark_loader.request()
        self.cards.passes_upwards = not self.view.oldest_first  # oldest first, that is only looking back
        self.cards.set_by_star_time(self.view.starred)
        jumped, self._state = not self.ready, RiverState.READY
        self.cards.set_loaded(loaded, anchor, self.session.stop, parse(self.view.query), self.layout_kind)
        self.session.folds.pinned &= {story.place for story in loaded.stories}
        if jumped and self.cards.anchor and self.cards.anchor.offset is None:
            # The anchor may have been a date or an end. From now on it is the story that was found there.
            self.cards.anchor = self.session.anchor = self.cards.here()
            self.scroll_bar.follow()
        if destination := self._destination:
            self._destination, places = None, [story.place for story in loaded.stories]
            self.cards.select(places.index(destination.selected) if destination.selected in places else None)
        self._feeds_changed()
        self.pills.recount()
        self.filled.emit()

    def _feeds_changed(self) -> None:
        # Oldest first, older stories would not appear where the footer's button is.
        feed_id = None if self.view.oldest_first else self.view.feed_id
        self.footer.show_feed(None if feed_id is None else self._catalogue.feeds.get(feed_id))
        self._show_page()

    def _show_page(self) -> None:
        page: QWidget = self.empty
        if not self.ready:
            return
        if self.cards.stories or not (self._catalogue.loaded or self._error):
            page = self.cards
        elif self._error:
            self.empty.show_notice(empty.unreadable(self._error))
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
    def _screenful(self) -> int:
        return self.window().height() // layout_class(self.layout_kind).least_height

    @property
    def _on_display(self) -> bool:
        return self.isVisible() and not self.window().isMinimized()

    def _moved(self) -> None:
        if not self.ready:
            self.pills.arrange()
            return
        cards, oldest_first, newer_shown = self.cards, self.view.oldest_first, False
        self.session.anchor = cards.anchor
        self.scroll_bar.follow()
        if cards.anchor or oldest_first:
            self.session.folds.pin(cards.on_screen())
        if loading.runs_short(cards.loaded, cards.rows_on_screen().start, self._screenful):
            self._loader.request()
        if self._on_display and (shown := cards.on_screen()):
            newest = shown[-1] if oldest_first else cards.stories[cards.first_whole_row()]
            newer_shown = self.session.note_shown(newest.place)
            if layout_class(self.layout_kind).shows_text:
                for story in shown:
                    self._images.want_preview(story)
        self.pills.scrolled(newer_shown=newer_shown)
        self._save_soon()

    def _passed(self, stories: list[Story]) -> None:
        self.session.note_passed(stories)
        self._save_soon()

    def _save_soon(self) -> None:
        if not self._save_timer.isActive():
            self._save_timer.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.pills.arrange()

    def showEvent(self, event: QShowEvent) -> None:
        self._age_timer.start()
        if self.ready:
            self._loader.request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._age_timer.stop()

    def event(self, event: QEvent) -> bool:
        # Stories that arrive while the user is in another program go above a "You stopped here" line.
        if event.type() == QEvent.Type.WindowDeactivate:
            if self.session.newest and self.session.tracks_new and not self.view.oldest_first:
                self._stop_while_away = Stop(self.session.newest, self._context.library.clock.now())
        elif event.type() == QEvent.Type.WindowActivate:
            self._stop_while_away = None
        return super().event(event)
