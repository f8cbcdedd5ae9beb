"""A story on its page: centred, scrolled, and holding still while pictures arrive or the pane is resized."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from gettext import gettext as _

from PySide6.QtCore import QEvent, QPoint, QPointF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from towpath.formats.article.blocks import Article, BlockKind
from towpath.gui.article import contents, painting
from towpath.gui.article.document import ArticleDocument
from towpath.gui.article.enclosures import EnclosureList
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.scroll_anchor import ScrollAnchor
from towpath.gui.article.style import BADGE, GUTTER, ArticleStyle
from towpath.gui.article.text_browser import TextBrowser
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.theme.badges import paint_badge
from towpath.model.stories import Story

_SCREENS_BEHIND, _SCREENS_AHEAD = 1, 2  # pictures are at hand this far from what is shown
# Wrapping anew is done in one go. A page of more work than this is set again, bit by bit, after a resize.
_LONG_PAGE = 150_000
_SETTLING = timedelta(seconds=0.7)  # nobody is reading yet, so pictures may still move the words


class ArticleView(TextBrowser):
    def __init__(self, context: Context, images: ImageLoader) -> None:
        super().__init__(context)
        self._images = images
        self._shown: tuple[Story, Article | None] | None = None
        self._figures: ImageSlots | None = None
        self._page: ArticleDocument | None = None
        self._files: EnclosureList | None = None
        self._heading_blocks = 0
        self._opened = context.library.clock.now()
        self._pictures_on = context.preferences.load_pictures
        self._returning: ScrollAnchor | None = None
        self._held: tuple[int, ScrollAnchor] | None = None  # with the scroll position that showed it
        self._landing: int | None = None  # where a footnote link has led
        self._setting = self._timer(0, self._set_some)
        self._tending = self._timer(30, self._tend_pictures)
        self._resting = self._timer(120, self._restyle)
        self.setAccessibleName(_("Story"))
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        self.anchor_chosen.connect(self._go_to_anchor)
        context.preferences_changed.connect(self._restyle)
        context.theme.changed.connect(self._restyle)
        images.ready.connect(self._repaint_badge)

    @property
    def typography(self) -> ArticleStyle:
        return ArticleStyle(self._context.preferences.article_text_size, self._context.theme.colours)

    @property
    def finished(self) -> bool:
        if self._page is None or self._shown is None:
            return True
        return self._shown[1] is not None and self._page.finished

    def show_article(self, story: Story, article: Article | None) -> None:
        """With no article, only the heading. Showing the same story again keeps the place in it."""
        if self._shown and self._shown[0].id == story.id:
            self._returning = self._returning or self._place()
        else:
            self.forget()
            self._opened = self._context.library.clock.now()
            self._figures = ImageSlots(self, self._context, story)
            self._figures.arrived.connect(self._picture_arrived)
            if files := contents.files_of(story):
                self._files = EnclosureList(self._context, story, files, self.viewport())
                self._files.height_changed.connect(self._rewrap)
                self._files.show()
        assert self._figures is not None
        self._shown = (story, article)
        heading = contents.heading(
            story, article.minutes if article else 0, self._context.library.clock.now()
        )
        self._heading_blocks = len(heading)
        self.setAccessibleDescription(story.title or story.feed_title)
        body = contents.body(story, article) if article else []
        self._turn_to(ArticleDocument(self, self.typography, self._figures, heading + body))
        self._centre()
        self._rewrap()
        self._set_some()

    def forget(self) -> None:
        self._turn_to(None)
        if self._figures:
            self._figures.stop()
            self._figures.deleteLater()
        if self._files:
            self._files.hide()
            self._files.deleteLater()
        self._shown = self._figures = self._files = self._returning = None

    def page_down(self) -> bool:
        bar, style = self.verticalScrollBar(), self.typography
        if self.finished and bar.value() >= bar.maximum() - style.em(3):  # only margin is left
            return False
        bar.setValue(bar.value() + max(bar.pageStep() // 2, bar.pageStep() - style.em(3.2)))
        return True

    def link_at(self, point: QPoint) -> str:
        if page := self._page:
            spot = QPointF(point + self._scrolled())
            for index in page.placed_between(spot.y(), spot.y()):
                placed = page.placed[index]
                if placed.block.kind is BlockKind.EMBED and page.extent(placed).contains(spot):
                    return placed.block.spans[0].link or ""
        return super().link_at(point)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._tending.start()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._centre()
        if self._page and self._page.work > _LONG_PAGE:
            self._resting.start()
        else:
            self._rewrap()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_files()
        self.show_target("")
        if not self._tending.isActive():
            self._tending.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._page and self._figures and self._shown:
            page, story, area = self._page, self._shown[0], event.rect().translated(self._scrolled())
            with QPainter(self.viewport()) as painter:
                painter.translate(-self._scrolled())
                painting.paint_under(painter, page, self._figures, area.top(), area.bottom())
                if self._landing is not None:
                    line = page.line_at(self._landing).adjusted(0, -3, 0, 3)
                    line.setLeft(GUTTER - 8)
                    line.setWidth(page.measure + 16)
                    painting.paint_box(painter, line, page.style.wash, 5)
                icon = self._images.icon(story.feed_id, BADGE, self.devicePixelRatioF())
                paint_badge(painter, painting.badge_rect(page), story.feed_title, icon)
        super().paintEvent(event)

    def _timer(self, milliseconds: int, slot: Callable[[], None]) -> QTimer:
        timer = QTimer(self)
        timer.setSingleShot(True)
        timer.setInterval(milliseconds)
        timer.timeout.connect(slot)
        return timer

    def _scrolled(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _on_screen(self) -> tuple[int, int]:
        """Its top on the page, and its height."""
        return self.verticalScrollBar().value(), self.viewport().height()

    def _turn_to(self, page: ArticleDocument | None) -> None:
        old, self._page, self._landing, self._held = self._page, None, None, None
        self.setDocument(page)  # type: ignore[arg-type]
        self.verticalScrollBar().setValue(0)
        self._page = page
        self.show_target("")
        if old:
            old.deleteLater()

    def _set_some(self) -> None:
        if (page := self._page) is None:
            return
        page.set_some()
        self._make_room_for_files()
        if (place := self._returning) and (page.finished or page.characterCount() > place.position + 6000):
            self._returning = None
            self._return_to(place)
        if not page.finished:
            self._setting.start()
        if not self._tending.isActive():
            self._tending.start()

    def _restyle(self) -> None:
        pictures_on, style = self._context.preferences.load_pictures, self.typography
        if self._shown and (page := self._page):
            wanted = (style, style.measure(self.width()), pictures_on)
            if (page.style, page.measure, self._pictures_on) != wanted:
                self.show_article(*self._shown)
        self._pictures_on = pictures_on

    def _centre(self) -> None:
        margin = max(0, (self.width() - self.typography.measure(self.width())) // 2 - GUTTER)
        if margin != self.viewportMargins().left():
            self.setViewportMargins(margin, 0, 0, 0)

    def _rewrap(self) -> None:
        if (page := self._page) is None:
            return
        measure = page.style.measure(self.width())
        with self._holding_still():
            if measure != page.measure:
                page.fit_to(measure)
                self.setLineWrapColumnOrWidth(GUTTER + measure)
            self._make_room_for_files()
        self._tending.start()

    def _make_room_for_files(self) -> None:
        if self._files and self._page and len(self._page.placed) >= self._heading_blocks:
            self._files.resize(self._page.measure, self._files.sizeHint().height())
            self._page.leave_room(self._heading_blocks - 1, self._files.height() + self._page.style.em(2.2))
            self._place_files()

    def _place_files(self) -> None:
        if self._files and self._page and len(self._page.placed) >= self._heading_blocks:
            top = self._page.extent(self._page.placed[self._heading_blocks - 1]).bottom()
            self._files.move(QPoint(GUTTER, round(top) + self._page.style.em(1)) - self._scrolled())

    def _tend_pictures(self) -> None:
        if self._page and self._figures and not self._returning:
            top, height = self._on_screen()
            held = (slot for slot in self._page.slots if slot.held)
            if free := [slot for slot in held if not self._page.would_push_words(slot, top, height)]:
                with self._holding_still():
                    self._page.fit_pictures(free)
                top, height = self._on_screen()
            ahead = self._page.slots_between(top, top + (1 + _SCREENS_AHEAD) * height)
            behind = self._page.slots_between(top - _SCREENS_BEHIND * height, top)
            self._figures.keep_only(ahead + behind, self._page.measure, self.devicePixelRatioF())

    def _picture_arrived(self, url: str) -> None:
        if page := self._page:
            slots = [slot for slot in page.slots if slot.picture.url == url]
            settled = self._context.library.clock.now() - self._opened > _SETTLING
            for slot in slots:
                slot.held = settled and page.would_push_words(slot, *self._on_screen())
            with self._holding_still():
                page.fit_pictures(slot for slot in slots if not slot.held)
            self.viewport().update()
            self._tending.start()

    def _repaint_badge(self) -> None:
        if self._page and self._page.placed:
            self.viewport().update(painting.badge_rect(self._page).translated(-self._scrolled()))

    def _place(self) -> ScrollAnchor | None:
        top = self.verticalScrollBar().value()
        # Found afresh at each step of a resize, the place would creep back to the start of its paragraph.
        if self._held and self._held[0] == top:
            return self._held[1]
        return ScrollAnchor.of(self._page, top, self.viewport().height()) if self._page else None

    @contextmanager
    def _holding_still(self) -> Iterator[None]:
        place = self._place()
        yield
        if place:
            self._return_to(place)

    def _return_to(self, place: ScrollAnchor) -> None:
        if self._page:
            place.restore(self._page, self.verticalScrollBar())
            self._held = (self.verticalScrollBar().value(), place)

    def _go_to_anchor(self, anchor: str) -> None:
        if (page := self._page) is None:
            return
        if anchor not in page.anchors:
            if not page.finished:
                page.set_some()
                QTimer.singleShot(0, page, lambda: self._go_to_anchor(anchor))
            return
        self._landing = page.anchors[anchor]
        cursor = QTextCursor(page)
        cursor.setPosition(self._landing)
        self.setTextCursor(cursor)  # so that Tab carries on from there
        ScrollAnchor(self._landing, self.viewport().height() / 4).restore(page, self.verticalScrollBar())
        self.viewport().update()
