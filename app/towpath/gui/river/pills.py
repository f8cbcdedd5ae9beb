"""The buttons over the river that count stories off the screen and lead to them.

They are the pill for new stories, a pill at each edge for unseen ones, and the link in "You stopped here".
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from towpath.gui.context import Context
from towpath.gui.river import order
from towpath.gui.river.stop_line import StopLine
from towpath.gui.river.story_list import StoryList
from towpath.gui.river.view_session import ViewSession
from towpath.gui.runtime.reloader import Reloader
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import ButtonKind, button
from towpath.library.stories import COUNT_UP_TO
from towpath.model.status import Change
from towpath.model.stories import Place, View
from towpath.model.translation import ngettext

MARGIN = 8


class Pills(QObject):
    newest_wanted = Signal()
    story_wanted = Signal(Place)

    def __init__(self, context: Context, cards: StoryList, session: ViewSession, pane: QWidget) -> None:
        super().__init__(pane)
        self._context = context
        self._stories = context.library.stories
        self._cards = cards
        self._session = session
        self._pane = pane
        self.stop_line = StopLine(context, cards.viewport())
        self.stop_line.link.clicked.connect(self._go_past_stop)
        self.new = self._add("pill", self._go_to_new)
        self.above = self._add("quiet-pill", lambda: self._go_to_unseen(None))
        self.below = self._add("quiet-pill", self._go_below)
        context.theme.set_icon(self.above, "up", "accent")
        context.theme.set_icon(self.below, "down", "accent")
        self._new_counter = Reloader(context, self, self._count_new)
        self._stop_counter = Reloader(context, self, self._count_past_stop)
        self._gap_counter = Reloader(context, self, self._count_gaps, Change.SEEN)
        self.follow(session)

    def follow(self, session: ViewSession) -> None:
        self._session = session
        self._context.theme.set_icon(self.new, "down" if session.view.oldest_first else "up", "on_accent")
        for pill in (self.new, self.above, self.below):
            pill.hide()

    def recount(self) -> None:
        self.stop_line.set_stop(self._cards.stop)
        self._new_counter.request()
        self._stop_counter.request()
        self._gap_counter.request()

    def scrolled(self, *, newer_shown: bool) -> None:
        if newer_shown or (self._session.view.oldest_first and not self.new.isHidden()):
            self._new_counter.request()
        if self._amid_seen():
            self._gap_counter.request()
        else:
            self.above.hide()
            self.below.hide()
        self.arrange()

    def arrange(self) -> None:
        """Put each pill at its edge of the pane, or just clear of the line if it would cover that."""
        line, pane = self._cards.stop_line_rect(), self._pane
        self.stop_line.setVisible(line is not None)
        if line:
            self.stop_line.setGeometry(line)
        new_at_top = not self._session.view.oldest_first
        for pill, at_top in ((self.new, new_at_top), (self.above, True), (self.below, False)):
            if pill.isHidden():
                continue
            y = MARGIN if at_top else pane.height() - pill.height() - 2 * MARGIN
            pill.move(self._cards.centre_x() - pill.width() // 2, y)
            if line and pill.geometry().intersects(line):
                pill.move(pill.x(), line.bottom() + 1 if at_top else line.top() - pill.height())

    def _add(self, kind: ButtonKind, clicked: Callable[[], None]) -> QPushButton:
        pill = button("", clicked, kind)
        pill.setParent(self._pane)
        pill.setIconSize(QSize(14, 14))
        return pill

    def _label(self, pill: QPushButton, text: str) -> None:
        pill.setText(text)
        pill.setVisible(bool(text))
        pill.adjustSize()
        pill.raise_()
        self.arrange()

    # Counting

    async def _count_new(self) -> None:
        session, cards, count = self._session, self._cards, 0
        oldest_first = session.view.oldest_first
        if session.tracks_new and session.newest and (cards.anchor or oldest_first):
            count = await self._stories.count_newer(session.view, session.newest)
        last = cards.stories[-1] if cards.stories and not cards.loaded.more_below else None
        if count and oldest_first and last and last.fold and last in cards.on_screen():
            await session.note_all_shown()  # the new stories are in the last card's fold
            count = 0
        if session is self._session:
            self._label(
                self.new, _counted(ngettext("{count} new story", "{count} new stories", count), count)
            )
            self._gap_counter.request()

    async def _count_past_stop(self) -> None:
        view, stop = order.unseen(self._session.view), self._cards.stop
        if stop is None or self._cards.stop_line_rect() is None:
            return
        if view.oldest_first:
            link = _unseen_above(await self._stories.count_older(view, stop.place)), "up"
        else:
            just_newer = stop.place._replace(story_id=stop.place.story_id + 1)
            link = _unseen_below(await self._stories.count_older(view, just_newer)), "down"
        if stop == self._cards.stop:
            self.stop_line.set_link(*link)
            self._gap_counter.request()

    async def _count_gaps(self) -> None:
        session, shown, above, below = self._session, self._cards.on_screen(), 0, 0
        view = order.unseen(session.view)
        if self._amid_seen():
            above = await order.count_above(self._stories, view, shown[0].place)
            below = await order.count_below(self._stories, view, shown[-1].place)
        if session is not self._session or not self._amid_seen():
            above = below = 0
        if not self.new.isHidden():  # it has that edge
            above, below = (above, 0) if view.oldest_first else (0, below)
        if not self.stop_line.link.visibleRegion().isEmpty():  # it says the same
            above, below = (0, below) if view.oldest_first else (above, 0)
        self._label(self.above, _unseen_above(above))
        self._label(self.below, _unseen_below(below))

    def _amid_seen(self) -> bool:
        """Whether every story on screen is seen, so that nothing else tells of the unseen ones."""
        session, shown = self._session, self._cards.on_screen()
        settled = session.tracks_new and not session.has_unsaved_marks
        return settled and bool(shown) and all(story.seen for story in shown)

    # Going there

    def _go_to_new(self) -> None:
        view, newest = self._session.view, self._session.newest
        if view.oldest_first and newest:
            self._go_to_first(view, order.after(view, newest))
        else:
            self.newest_wanted.emit()

    def _go_past_stop(self) -> None:
        if stop := self._cards.stop:
            self._go_to_unseen(None if self._session.view.oldest_first else stop.place)

    def _go_below(self) -> None:
        if shown := self._cards.on_screen():
            self._go_to_unseen(shown[-1].place)

    def _go_to_unseen(self, start: Place | None) -> None:
        self._go_to_first(order.unseen(self._session.view), start)

    def _go_to_first(self, view: View, start: Place | None) -> None:
        async def go(session: ViewSession) -> None:
            story = await order.first_from(self._stories, view, start)
            if story and session is self._session:
                self.story_wanted.emit(story.place)

        self._context.run(go(self._session), self)


def _unseen_above(count: int) -> str:
    return _counted(ngettext("{count} unseen above", "{count} unseen above", count), count)


def _unseen_below(count: int) -> str:
    return _counted(ngettext("{count} unseen below", "{count} unseen below", count), count)


def _counted(template: str, count: int) -> str:
    """Fill in the count. With nothing to count, there are no words."""
    amount = formatting.number(count) + ("+" if count >= COUNT_UP_TO else "")
    return template.format(count=amount) if count else ""
