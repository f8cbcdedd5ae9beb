"""The scrolling list of cards. It holds the top story in position when rows or sizes change."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QListView, QWidget

from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.captions import CardLink, Link, WebLink
from towpath.gui.river.delegate import FOOTER_HEIGHT, RiverDelegate, Stop
from towpath.gui.river.layouts.base import Card
from towpath.gui.river.layouts.choice import LayoutKind
from towpath.gui.river.model import ROOT, LoadedRange, RiverModel
from towpath.gui.river.smooth_scroll import SmoothScroll
from towpath.logic.search.query import Query
from towpath.model.stories import Place, Story
from towpath.model.translation import _

PIXELS_A_LINE = 40
LEAST_SHOWN = 24  # a card with fewer pixels than this left on screen has been scrolled past


class Anchor(NamedTuple):
    """A scroll position that stays valid when rows are added or removed."""

    place: Place
    offset: int | None = None  # from the top of the list to that card; None shows its whole row


def _image_subjects(story: Story) -> set[str | int | None]:
    return {story.feed_id, story.image, *(image.url for image in story.images)}


class StoryList(QListView):
    moved = Signal()  # other stories may be on screen now
    passed = Signal(list)  # stories that the user has scrolled or stepped past
    chosen = Signal(Story)
    chosen_for_browser = Signal(Story)
    fold_chosen = Signal(Story)  # to open its fold, or to close it again
    duplicates_chosen = Signal(Story, QPoint)
    unmute_chosen = Signal(Story)
    url_chosen = Signal(str)
    menu_wanted = Signal(Story, QPoint)
    end_wanted = Signal(bool)  # True for the top of the river, False for the bottom

    def __init__(self, context: Context, images: ImageLoader, footer: QWidget) -> None:
        super().__init__()
        self.anchor: Anchor | None = None  # None at the very top
        self.passes_upwards = True  # whether stories that leave by the bottom edge have been passed
        self._model = RiverModel(context.library.clock, self)
        self._delegate = RiverDelegate(context, images, self, self, self._model.presented)
        self._model.spoken_text = self._delegate.spoken_text
        self._bar = self.verticalScrollBar()
        self._smooth = SmoothScroll(self._bar)
        self._theme = context.theme
        self._restoring_anchor = False
        self._pressed: Story | None = None
        self._footer = footer
        # To wrap the viewport that Qt made, PySide6 6.8 would load many classes, which slows the launch.
        self.setViewport(QWidget())
        footer.setParent(self.viewport())
        self.setProperty("kind", "bare")
        self.setAccessibleName(_("Stories"))
        self.setItemDelegate(self._delegate)
        self.setModel(self._model)
        self.setAutoScroll(False)
        # Qt can then scroll by moving what is already painted.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._bar.setSingleStep(PIXELS_A_LINE)
        self._bar.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self._bar.sliderPressed.connect(self._smooth.cancel)
        images.ready_for.connect(self._image_loaded)
        context.theme.changed.connect(self.repaint_cards)
        context.preferences_changed.connect(self.doItemsLayout)

    # Geometry

    @property
    def loaded(self) -> LoadedRange:
        return self._model.loaded

    @property
    def stories(self) -> list[Story]:
        return self._model.stories

    @property
    def current(self) -> Story | None:
        index = self.currentIndex()
        return self.stories[index.row()] if index.isValid() else None

    @property
    def stop(self) -> Stop | None:
        return self._delegate.stop

    @property
    def scrolling(self) -> bool:
        return bool(self._smooth.remaining)

    def card_rect(self, number: int) -> QRect:
        row, delegate = self._delegate.rows[number], self._delegate
        return QRect(
            delegate.left, row.top + row.card_top - self._bar.value(), delegate.width, row.card.height
        )

    def card_tops(self) -> list[tuple[Card, int]]:
        scrolled = self._bar.value()
        return [(row.card, row.top + row.card_top - scrolled) for row in self._delegate.rows]

    def centre_x(self) -> int:
        return self._delegate.left + self._delegate.width // 2

    def stop_line_rect(self) -> QRect | None:
        """Where "You stopped here" belongs, if it is among the loaded rows."""
        delegate = self._delegate
        row = next((row for row in delegate.rows if row.stop_line), None)
        if row is None:
            return None
        return QRect(delegate.left, row.top - self._bar.value(), delegate.width, delegate.stop_line_height)

    def global_centre(self, row: int) -> QPoint:
        return self.viewport().mapToGlobal(self.card_rect(row).center())

    def rows_on_screen(self, scrolled_to: int | None = None) -> range:
        rows, top = self._delegate.rows, self._bar.value() if scrolled_to is None else scrolled_to
        first = bisect_right(
            rows, top + LEAST_SHOWN, key=lambda row: row.top + row.card_top + row.card.height
        )
        end = bisect_left(rows, top + self.viewport().height(), key=lambda row: row.top + row.card_top)
        return range(first, end)

    def first_whole_row(self) -> int:
        """The first card on screen whose top can be seen. There must be cards."""
        shown = self.rows_on_screen()
        return next((row for row in shown if self.card_rect(row).y() >= 0), shown.start)

    def on_screen(self) -> list[Story]:
        return [self.stories[row] for row in self.rows_on_screen()]

    def here(self) -> Anchor | None:
        """Like `anchor`, but names the first story even at the very top."""
        rows = self.rows_on_screen()
        return Anchor(self.stories[rows[0]].place, self.card_rect(rows[0]).y()) if rows else None

    # Replacing the stories

    def set_by_star_time(self, by_star_time: bool) -> None:
        if by_star_time != self._delegate.by_star_time:
            self._delegate.by_star_time = by_star_time
            self.viewport().update()

    def set_loaded(
        self, loaded: LoadedRange, anchor: Anchor | None, stop: Stop | None, searched: Query, kind: LayoutKind
    ) -> None:
        delegate = self._delegate
        laid_out, shown, painted = (delegate.rows, delegate.stop), self.on_screen(), self._visible_layout()
        self.anchor, delegate.stop, delegate.searched, delegate.kind = anchor, stop, searched, kind
        # Qt would repaint everything for rows that come and go far off the screen.
        with self._preserving_anchor(), self._updates_suspended():
            if self.current and loaded.row_of(self.current) is None:
                self.select(None)
            self._model.set_loaded(loaded)
            delegate.arrange(loaded)
            if (delegate.rows, stop) != laid_out:  # marking stories seen needs no layout
                super().doItemsLayout()
        if self._visible_layout() == painted:
            self._repaint_where(lambda story: story not in shown)
        else:
            self.repaint_cards()
        if not self._bar.value() and not loaded.more_above:
            self.anchor = None

    def switch_layout(self, kind: LayoutKind) -> None:
        """The selected story stays on screen if it is there now. Otherwise the top story stays at the top."""
        self.stop_scrolling()
        row, shown = self.currentIndex().row(), self.rows_on_screen()
        if shown and (self.anchor or row in shown[1:]):
            self.anchor = Anchor(self.stories[shown.start].place, 0)
            if row in shown[1:]:
                offset = min(self.card_rect(row).y(), self.viewport().height() // 2)
                self.anchor = Anchor(self.stories[row].place, offset)
        self._delegate.kind = kind
        self.doItemsLayout()
        self.repaint_cards()

    def heights_changed(self, held: Card | None) -> None:
        painted = self._visible_layout()
        if held and self.anchor:
            self.anchor = Anchor(held.story.place, dict(self.card_tops())[held])
        with self._preserving_anchor(), self._updates_suspended():
            self.doItemsLayout()
        if held and self.anchor:
            self.anchor = self.here()
        if self._visible_layout() != painted:  # most changes are off the screen
            self.repaint_cards()

    def doItemsLayout(self) -> None:
        with self._preserving_anchor():
            self._delegate.arrange(self.loaded)
            super().doItemsLayout()

    def resizeEvent(self, event: QResizeEvent) -> None:
        with self._preserving_anchor():
            super().resizeEvent(event)
            self.doItemsLayout()

    def paintEvent(self, event: QPaintEvent) -> None:
        # QListView would paint every row in the region's bounding rectangle. While scrolling, that reaches
        # from the row under the pointer to the edge of the screen.
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(self._theme.colours.page))
            self._delegate.paint_rows(painter, event.region(), self._bar.value())

    def repaint_cards(self) -> None:
        self.viewport().update()

    def _image_loaded(self, subject: str | int | None) -> None:
        self._repaint_where(lambda story: subject is None or subject in _image_subjects(story))

    def _repaint_where(self, changed: Callable[[Story], bool]) -> None:
        shown, rows = self.rows_on_screen(), self._delegate.rows
        for number in range(max(0, shown.start - 1), shown.stop):  # the card above may be partly visible
            if changed(rows[number].card.story):
                self.viewport().update(self.card_rect(number))

    def _visible_layout(self) -> object:
        """A value that changes whenever the visible cards move or the selection changes."""
        rows, top = self._delegate.rows, self._bar.value()
        shown = self.rows_on_screen()
        near = rows[max(0, shown.start - 1) : shown.stop + 1]
        current = self.current
        return [row._replace(top=row.top - top) for row in near], self.stop, current and current.id

    @contextmanager
    def _updates_suspended(self) -> Iterator[None]:
        # setUpdatesEnabled(True) would request a full repaint, so the attribute is set directly.
        viewport, disabled = self.viewport(), Qt.WidgetAttribute.WA_UpdatesDisabled
        before = viewport.testAttribute(disabled)
        viewport.setAttribute(disabled)
        try:
            yield
            self._bar.setValue(self._position_of(self.anchor))
        finally:
            viewport.setAttribute(disabled, before)

    @contextmanager
    def _preserving_anchor(self) -> Iterator[None]:
        if self._restoring_anchor:
            yield
            return
        self._restoring_anchor = True
        try:
            yield
            self._bar.setValue(self._position_of(self.anchor))
        finally:
            self._restoring_anchor = False
        self._place_footer()
        self.moved.emit()

    def _position_of(self, anchor: Anchor | None) -> int:
        rows = self._delegate.rows
        if anchor is None or not rows:
            return 0
        row = rows[min(self.loaded.row_at(anchor.place), len(rows) - 1)]
        if row.card.story.place != anchor.place or anchor.offset is None:
            return row.top
        return row.top + row.card_top - max(anchor.offset, LEAST_SHOWN + 1 - row.card.height)

    def _place_footer(self) -> None:
        rows = self._delegate.rows
        self._footer.setVisible(bool(rows) and not self.loaded.more_below)
        if rows:
            last = self.card_rect(len(rows) - 1)
            self._footer.setGeometry(last.x(), last.bottom() + 1, last.width(), FOOTER_HEIGHT)

    # Scrolling

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._restoring_anchor:
            self.repaint_cards()
            return
        super().scrollContentsBy(dx, dy)
        position = self._bar.value()
        self.anchor = self.here() if position or self.loaded.more_above else None
        before, now = self.rows_on_screen(position + dy), self.rows_on_screen()
        if dy < 0:
            self._pass(range(before.start, now.start))
            self._pass_last_screenful()
        elif self.passes_upwards:
            self._pass(range(now.stop, before.stop))
        self._hover(None)
        self.moved.emit()

    def scroll_by(self, pixels: int) -> None:
        if pixels > 0:
            self._pass_last_screenful()
        same_way = pixels * self._smooth.remaining > 0
        self._smooth.by(pixels + (self._smooth.remaining if same_way else 0))

    def scroll_page(self, direction: int) -> None:
        self.scroll_by(direction * max(PIXELS_A_LINE, self.viewport().height() - 2 * PIXELS_A_LINE))

    def stop_scrolling(self) -> None:
        self._smooth.cancel()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A touchpad brings its own momentum. X11 gives wheels a pixel distance too, but never a phase.
        if event.phase() != Qt.ScrollPhase.NoScrollPhase and not event.pixelDelta().isNull():
            self._smooth.cancel()
            self._bar.setValue(self._bar.value() - event.pixelDelta().y())
            if event.pixelDelta().y() < 0:
                self._pass_last_screenful()
        else:
            self.scroll_by(-event.angleDelta().y() * QApplication.wheelScrollLines() * PIXELS_A_LINE // 120)
        event.accept()

    def _pass(self, rows: range) -> None:
        if rows:
            self.passed.emit(self.stories[rows.start : rows.stop])

    def _pass_last_screenful(self) -> None:
        """The last screenful can never leave the screen, so it counts as passed once it is reached."""
        if self._bar.value() == self._bar.maximum() and not self.loaded.more_below:
            self._pass(self.rows_on_screen())

    # Selection and input

    def select(self, row: int | None) -> None:
        if row is None:
            self.selectionModel().clear()
        else:
            self.setCurrentIndex(self._model.index(row, 0, ROOT))
        self.repaint_cards()

    def step(self, direction: int, *, even_off_screen: bool = False) -> Story | None:
        """Move to the next or previous card, and return its story. None if there is no other."""
        row, shown = self.currentIndex().row(), self.rows_on_screen()
        if not shown:
            return None
        if row >= 0 and (row in shown or even_off_screen or self.scrolling):
            self._pass(range(row, row + 1))
            row += direction
            if not 0 <= row < len(self.stories):
                return None
        else:
            row = self.first_whole_row()
        self._delegate.focus_ring = True
        self.select(row)
        self.reveal(row)
        return self.current

    def reveal(self, row: int) -> None:
        rect, room = self.card_rect(row), self.viewport().height()
        above = rect.y() - max(self._delegate.rows[row].card_top, PIXELS_A_LINE)
        below = rect.bottom() + min(FOOTER_HEIGHT, room // 6) - room
        self._smooth.by(above if above < 0 else max(0, min(above, below)))

    def toggle_current_warning(self) -> None:
        """Show what the selected story's content warning hides, or hide it again."""
        if self.current and self.current.content_warning:
            self._model.toggle_warning(self.currentIndex().row())
            self.doItemsLayout()
            self.repaint_cards()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Down | Qt.Key.Key_Up as key:
                self.step(1 if key == Qt.Key.Key_Down else -1)
            case Qt.Key.Key_PageDown | Qt.Key.Key_PageUp as key:
                self.scroll_page(1 if key == Qt.Key.Key_PageDown else -1)
            case Qt.Key.Key_Home | Qt.Key.Key_End as key:
                self.end_wanted.emit(key == Qt.Key.Key_Home)
            case Qt.Key.Key_Right | Qt.Key.Key_Left as key:
                story = self.current
                if story and story.fold and bool(story.fold.stories) == (key == Qt.Key.Key_Right):
                    self.fold_chosen.emit(story)
            case _:
                event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        # QListView would make the first row current, far above what is on screen.
        QWidget.focusInEvent(self, event)
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._delegate.focus_ring = True
            if self.currentIndex().row() not in self.rows_on_screen():
                self.step(1)
        self.repaint_cards()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self._row_under(event.position().toPoint())
        self._delegate.focus_ring = False
        self._pressed = None if row is None else self.stories[row]
        if row is not None:
            self.select(row)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        story, self._pressed = self._pressed, None
        point = event.position().toPoint()
        if story is None or self._row_under(point) is None:
            return
        if event.button() == Qt.MouseButton.LeftButton and (found := self._link_under(point)):
            self._activate_link(story, *found)
        elif event.button() == Qt.MouseButton.MiddleButton:
            self.chosen_for_browser.emit(story)
        elif event.button() == Qt.MouseButton.LeftButton:
            in_browser = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            (self.chosen_for_browser if in_browser else self.chosen).emit(story)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignored, because the first click opened the story and may have moved the cards."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        found = self._link_under(point)
        self._hover(self._row_under(point), found[0] if found else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        row = self._row_under(event.pos()) if by_mouse else self.currentIndex().row()
        if row is not None and row >= 0:
            self.select(row)
            self.menu_wanted.emit(
                self.stories[row], event.globalPos() if by_mouse else self.global_centre(row)
            )

    def _row_under(self, point: QPoint) -> int | None:
        return next((row for row in self.rows_on_screen() if self.card_rect(row).contains(point)), None)

    def _link_under(self, point: QPoint) -> tuple[Link, QRect] | None:
        if (row := self._row_under(point)) is None:
            return None
        corner = self.card_rect(row).topLeft()
        found = self._delegate.rows[row].card.link_at(point - corner)
        return found and (found[0], found[1].translated(corner))

    def _activate_link(self, story: Story, link: Link, rect: QRect) -> None:
        match link:
            case CardLink.FOLD:
                self.fold_chosen.emit(story)
            case CardLink.DUPLICATES:
                self.duplicates_chosen.emit(
                    story, self.viewport().mapToGlobal(rect.bottomLeft() + QPoint(0, 4))
                )
            case CardLink.UNMUTE:
                self.unmute_chosen.emit(story)
            case CardLink.OPEN:
                self.chosen.emit(story)
            case CardLink.REVEAL:
                self.toggle_current_warning()
            case WebLink(url):
                self.url_chosen.emit(url)

    def _hover(self, row: int | None, link: Link | None = None) -> None:
        hovered = None if row is None else self.stories[row].id
        if (hovered, link) != (self._delegate.hovered, self._delegate.hovered_link):
            self._delegate.hovered, self._delegate.hovered_link = hovered, link
            self.viewport().setCursor(
                Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.ArrowCursor
            )
            self.repaint_cards()
