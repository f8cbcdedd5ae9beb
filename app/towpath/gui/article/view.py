"""Shows a story, and holds the scroll position while images load or the pane is resized."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QPointF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from towpath.formats.article.blocks import Article, BlockKind
from towpath.gui.article import contents, painting
from towpath.gui.article.document import ArticleDocument
from towpath.gui.article.enclosures import EnclosureList
from towpath.gui.article.image_clicks import ImageClicks
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.left_margin import LeftMargin
from towpath.gui.article.scroll_anchor import ScrollAnchor
from towpath.gui.article.style import BADGE, GUTTER, ArticleStyle
from towpath.gui.article.text_browser import TextBrowser
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.runtime.timers import once
from towpath.gui.theme.badges import paint_badge
from towpath.model.stories import Story
from towpath.model.translation import _

_SCREENS_BEHIND, _SCREENS_AHEAD = 1, 2  # images are loaded within this distance of the viewport
# Rewrapping blocks the window, so a document with more work than this is rebuilt in batches on resize.
_LONG_DOCUMENT = 150_000


class ArticleView(TextBrowser):
    def __init__(self, context: Context, images: ImageLoader) -> None:
        super().__init__(context)
        self._images = images
        self._shown: tuple[Story, Article | None] | None = None
        self._image_slots: ImageSlots | None = None
        self._document: ArticleDocument | None = None
        self._files: EnclosureList | None = None
        self._heading_blocks = 0
        self._images_on = context.preferences.load_pictures
        self._pending_anchor: ScrollAnchor | None = None
        # The last restored anchor, with its scroll position.
        self._last_anchor: tuple[int, ScrollAnchor] | None = None
        self._link_target: int | None = None  # the highlighted target of a footnote link
        self._batch_timer = once(self, 0, self._add_batch)
        self._image_timer = once(self, 30, self._update_images)
        self._resize_timer = once(self, 120, self._restyle)
        self.image_clicks = ImageClicks(context, self, self.viewport(), LeftMargin(self))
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
        if self._document is None or self._shown is None:
            return True
        return self._shown[1] is not None and self._document.finished

    def show_article(self, story: Story, article: Article | None) -> None:
        """Show a story, or only its heading if `article` is None. The same story keeps its position."""
        if self._shown and self._shown[0].id == story.id:
            self._pending_anchor = self._pending_anchor or self._scroll_anchor()
        else:
            self.forget()
            self._image_slots = ImageSlots(self, self._context, story)
            self._image_slots.arrived.connect(self._image_arrived)
            self._image_slots.repainted.connect(self.viewport().update)
            if files := contents.files_of(story):
                self._files = EnclosureList(self._context, story, files, self.viewport())
                self._files.height_changed.connect(self._rewrap)
                self._files.show()
        assert self._image_slots is not None
        self._shown = (story, article)
        heading = contents.heading(
            story, article.minutes if article else 0, self._context.library.clock.now()
        )
        self._heading_blocks = len(heading)
        self.setAccessibleDescription(story.title or story.feed_title)
        body = contents.body(story, article) if article else []
        self._set_document(ArticleDocument(self, self.typography, self._image_slots, heading + body))
        self._centre()
        self._rewrap()
        self._add_batch()

    def forget(self) -> None:
        self._set_document(None)
        if self._image_slots:
            self._image_slots.stop()
            self._image_slots.deleteLater()
        if self._files:
            self._files.hide()
            self._files.deleteLater()
        self._shown = self._image_slots = self._files = self._pending_anchor = None

    def page_down(self) -> bool:
        bar, style = self.verticalScrollBar(), self.typography
        if self.finished and bar.value() >= bar.maximum() - style.em(3):  # only margin is left
            return False
        bar.setValue(bar.value() + max(bar.pageStep() // 2, bar.pageStep() - style.em(3.2)))
        return True

    def link_at(self, point: QPoint) -> str:
        if document := self._document:
            position = QPointF(point + self._scrolled())
            for index in document.placed_between(position.y(), position.y()):
                placed = document.placed[index]
                if placed.block.kind is BlockKind.EMBED and document.extent(placed).contains(position):
                    return placed.block.spans[0].link or ""
        return super().link_at(point)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._image_timer.start()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._centre()
        if self._document and self._document.work > _LONG_DOCUMENT:
            self._resize_timer.start()
        else:
            self._rewrap()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_files()
        self.show_target("")
        if not self._image_timer.isActive():
            self._image_timer.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._document and self._image_slots and self._shown:
            document, story, area = self._document, self._shown[0], event.rect().translated(self._scrolled())
            with QPainter(self.viewport()) as painter:
                painter.translate(-self._scrolled())
                painting.paint_under(painter, document, self._image_slots, area.top(), area.bottom())
                if self._link_target is not None:
                    line = document.line_at(self._link_target).adjusted(0, -3, 0, 3)
                    line.setLeft(GUTTER - 8)
                    line.setWidth(document.measure + 16)
                    painting.paint_box(painter, line, document.style.highlight, 5)
                icon = self._images.icon(story.feed_id, BADGE, self.devicePixelRatioF())
                paint_badge(painter, painting.badge_rect(document), story.feed_title, icon)
        super().paintEvent(event)

    def _scrolled(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _on_screen(self) -> tuple[int, int]:
        """Return the viewport's top, in document coordinates, and its height."""
        return self.verticalScrollBar().value(), self.viewport().height()

    def _set_document(self, document: ArticleDocument | None) -> None:
        old, self._document, self._link_target, self._last_anchor = self._document, None, None, None
        self.setDocument(document)  # type: ignore[arg-type]
        self.verticalScrollBar().setValue(0)
        self._document = document
        self.show_target("")
        if old:
            old.deleteLater()

    def _add_batch(self) -> None:
        if (document := self._document) is None:
            return
        document.add_batch()
        self._make_room_for_files()
        if (anchor := self._pending_anchor) and (
            document.finished or document.characterCount() > anchor.position + 6000
        ):
            self._pending_anchor = None
            self._restore_scroll(anchor)
        if not document.finished:
            self._batch_timer.start()
        if not self._image_timer.isActive():
            self._image_timer.start()

    def _restyle(self) -> None:
        images_on, style = self._context.preferences.load_pictures, self.typography
        if self._shown and (document := self._document):
            wanted = (style, style.measure(self.width()), images_on)
            if (document.style, document.measure, self._images_on) != wanted:
                self.show_article(*self._shown)
            else:
                self._rewrap()
        self._images_on = images_on

    def _centre(self) -> None:
        margin = max(0, (self.width() - self.typography.measure(self.width())) // 2 - GUTTER)
        if margin != self.viewportMargins().left():
            self.setViewportMargins(margin, 0, 0, 0)

    def _rewrap(self) -> None:
        if (document := self._document) is None:
            return
        measure = document.style.measure(self.width())
        document.image_slots.pane_width = self.width()
        with self._preserving_scroll():
            if measure != document.measure:
                document.fit_to(measure)
                self.setLineWrapColumnOrWidth(GUTTER + measure)
            else:
                document.fit_images(document.slots)
            self._make_room_for_files()
        self._image_timer.start()

    def _make_room_for_files(self) -> None:
        if self._files and self._document and len(self._document.placed) >= self._heading_blocks:
            self._files.resize(self._document.measure, self._files.sizeHint().height())
            self._document.leave_room(
                self._heading_blocks - 1, self._files.height() + self._document.style.em(2.2)
            )
            self._place_files()

    def _place_files(self) -> None:
        if self._files and self._document and len(self._document.placed) >= self._heading_blocks:
            top = self._document.extent(self._document.placed[self._heading_blocks - 1]).bottom()
            self._files.move(QPoint(GUTTER, round(top) + self._document.style.em(1)) - self._scrolled())

    def _update_images(self) -> None:
        """Load the images near the viewport."""
        if self._document and self._image_slots and not self._pending_anchor:
            top, height = self._on_screen()
            ahead = self._document.slots_between(top, top + (1 + _SCREENS_AHEAD) * height)
            behind = self._document.slots_between(top - _SCREENS_BEHIND * height, top)
            self._image_slots.load_only(ahead + behind, self._document.measure, self.devicePixelRatioF())

    def _image_arrived(self, url: str) -> None:
        if document := self._document:
            with self._preserving_scroll():
                document.fit_images(slot for slot in document.slots if slot.image.url == url)
            self.viewport().update()
            self._image_timer.start()

    def _repaint_badge(self) -> None:
        if self._document and self._document.placed:
            self.viewport().update(painting.badge_rect(self._document).translated(-self._scrolled()))

    def _scroll_anchor(self) -> ScrollAnchor | None:
        top = self.verticalScrollBar().value()
        # Reuse the anchor: recomputing it at each step of a resize would drift up the paragraph.
        if self._last_anchor and self._last_anchor[0] == top:
            return self._last_anchor[1]
        return ScrollAnchor.of(self._document, top, self.viewport().height()) if self._document else None

    @contextmanager
    def _preserving_scroll(self) -> Iterator[None]:
        anchor = self._scroll_anchor()
        yield
        if anchor:
            self._restore_scroll(anchor)

    def _restore_scroll(self, anchor: ScrollAnchor) -> None:
        if self._document:
            anchor.restore(self._document, self.verticalScrollBar())
            self._last_anchor = (self.verticalScrollBar().value(), anchor)

    def _go_to_anchor(self, anchor: str) -> None:
        if (document := self._document) is None:
            return
        if anchor not in document.anchors:
            if not document.finished:
                document.add_batch()
                QTimer.singleShot(0, document, lambda: self._go_to_anchor(anchor))
            return
        self._link_target = document.anchors[anchor]
        cursor = QTextCursor(document)
        cursor.setPosition(self._link_target)
        self.setTextCursor(cursor)  # so that Tab continues from the target
        ScrollAnchor(self._link_target, self.viewport().height() / 4).restore(
            document, self.verticalScrollBar()
        )
        self.viewport().update()
