"""Shows a story, and holds the scroll position while images load or the pane is resized."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QTextEdit

from towpath.formats.article.blocks import Article, BlockKind
from towpath.formats.article.outline import TOGGLE, Outline
from towpath.gui.article import contents, painting
from towpath.gui.article.document import ArticleDocument, PlacedBlock
from towpath.gui.article.enclosures import EnclosureList
from towpath.gui.article.image_clicks import ImageClicks
from towpath.gui.article.image_slots import ImageSlots
from towpath.gui.article.left_margin import LeftMargin
from towpath.gui.article.scroll_anchor import ScrollAnchor
from towpath.gui.article.style import BADGE, GUTTER, ArticleStyle
from towpath.gui.article.text_browser import TextBrowser
from towpath.gui.article.wide_controls import WideControls
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.runtime.timers import once
from towpath.gui.theme.badges import paint_badge
from towpath.model.reading_position import ReadingPosition
from towpath.model.stories import Story
from towpath.model.translation import _

_SCREENS_BEHIND, _SCREENS_AHEAD = 1, 2  # images are loaded within this distance of the viewport
# Rewrapping blocks the window, so a document with more work than this is rebuilt in batches on resize.
_LONG_DOCUMENT = 150_000
_SIDEWAYS_KEYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class ArticleView(TextBrowser):
    changed = Signal()  # there is another text, or another part of it is on screen

    def __init__(self, context: Context, images: ImageLoader) -> None:
        super().__init__(context)
        self.outline = Outline()
        self._images = images
        self._wide = WideControls(context, self)
        # What to do once the block of this index in the outline is laid out.
        self._awaited: tuple[int, Callable[[PlacedBlock], None]] | None = None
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
        self._change_timer = once(self, 0, self.changed.emit)
        self._resize_timer = once(self, 120, self._restyle)
        self.image_clicks = ImageClicks(context, self, self.viewport(), LeftMargin(self))
        self.setAccessibleName(_("Story"))
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        # Wide code and tables widen the document, but they scroll by themselves.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalScrollBar().rangeChanged.connect(lambda: self.horizontalScrollBar().setMaximum(0))
        self.anchor_chosen.connect(self._follow_anchor)
        self.cursorPositionChanged.connect(self._reveal_selection)
        context.preferences_changed.connect(self._restyle)
        context.theme.changed.connect(self._restyle)
        images.ready.connect(self._repaint_badge)

    @property
    def typography(self) -> ArticleStyle:
        return ArticleStyle.chosen(self._context.preferences, self._context.theme.colours)

    @property
    def finished(self) -> bool:
        if self._document is None or self._shown is None:
            return True
        return self._shown[1] is not None and self._document.finished

    @property
    def laid_out(self) -> ArticleDocument | None:
        """The document, whose `placed` blocks are the first of `outline.shown`."""
        return self._document

    @property
    def at_end(self) -> bool:
        bar = self.verticalScrollBar()
        return self.finished and bar.value() >= bar.maximum() - self.typography.em(3)  # only margin is left

    @property
    def has_caret(self) -> bool:
        return Qt.TextInteractionFlag.TextSelectableByKeyboard in self.textInteractionFlags()

    @property
    def seeking(self) -> bool:
        """Whether the view is about to scroll to a place that is not laid out yet."""
        return bool(self._awaited or self._pending_anchor)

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
        self.outline.fill(heading, body, story.content_warning)
        self._set_document(ArticleDocument(self, self.typography, self._image_slots, self.outline.shown))
        self._centre()
        self._rewrap()
        self._add_batch()

    def forget(self) -> None:
        self.outline, self._awaited = Outline(), None
        self._wide.forget_colours()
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
        if self.at_end:
            return False
        bar.setValue(bar.value() + max(bar.pageStep() // 2, bar.pageStep() - style.em(3.2)))
        return True

    def reading_position(self) -> ReadingPosition | None:
        """Return the place of the first text on screen, or None at the top."""
        if self._document is None or (anchor := self._scroll_anchor()) is None:
            return None
        index = self._document.index_at(anchor.position)
        offset = max(0, anchor.position - self._document.placed[index].position)
        return ReadingPosition(self.outline.origins[index], offset, round(anchor.below_top))

    def resume(self, position: ReadingPosition) -> None:
        def scroll(placed: PlacedBlock) -> None:
            start = min(placed.position + position.offset, placed.end)
            self._pending_anchor = ScrollAnchor(start, position.below_top)

        if position.block < self.outline.readable:
            self.reach(position.block, scroll)

    def reach(self, index: int, then: Callable[[PlacedBlock], None]) -> None:
        """Open the details around a block of the outline, and call `then` once it is laid out."""
        self.reveal([index])
        self._awaited = (index, then)
        self._settle()

    def reveal(self, indexes: Iterable[int]) -> None:
        """Open the details around these blocks of the outline."""
        if self.outline.reveal(indexes):
            self._rearrange()

    def bring_into_view(self, position: int, *, always_scroll: bool = False) -> None:
        if document := self._document:
            (top, height), line = self._on_screen(), document.line_at(position)
            if always_scroll or line.top() < top or line.bottom() > top + height:
                self._restore_scroll(ScrollAnchor(position, height / 4))
                # Until more is laid out, there may be too little text below to scroll that far.
                self._pending_anchor = None if document.finished else ScrollAnchor(position, height / 4)
            self._wide.reveal(position)

    def link_at(self, point: QPoint) -> str:
        if document := self._document:
            position = QPointF(point + self._scrolled())
            for index in document.placed_between(position.y(), position.y()):
                placed = document.placed[index]
                if placed.block.kind is BlockKind.EMBED and document.extent(placed).contains(position):
                    return placed.block.spans[0].link or ""
                if placed.block.summary and document.extent(placed).contains(position):
                    return super().link_at(point) or TOGGLE
        return super().link_at(point)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._image_timer.start()
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self._wide.turn_wheel(event):
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.has_caret and (direction := _SIDEWAYS_KEYS.get(event.key())):
            self._wide.step(direction)
        else:
            super().keyPressEvent(event)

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
        self._change_timer.start()
        self._wide.update()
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
        with QPainter(self.viewport()) as painter:
            painter.translate(-self._scrolled())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._wide.paint_margins(painter)

    def _scrolled(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _on_screen(self) -> tuple[int, int]:
        """Return the viewport's top, in document coordinates, and its height."""
        return self.verticalScrollBar().value(), self.viewport().height()

    def _set_document(self, document: ArticleDocument | None) -> None:
        old, self._document, self._link_target, self._last_anchor = self._document, None, None, None
        self._wide.set_document(document)
        self.setExtraSelections([])
        self.setDocument(document)  # type: ignore[arg-type]
        self.verticalScrollBar().setValue(0)
        self._document = document
        if document:
            document.contentsChanged.connect(self._change_timer.start)  # as when a table scrolls sideways
        self.show_target("")
        if old:
            old.deleteLater()

    def _add_batch(self) -> None:
        if (document := self._document) is None:
            return
        document.add_batch()
        self._make_room_for_files()
        self._settle()
        if not document.finished:
            self._batch_timer.start()
        if not self._image_timer.isActive():
            self._image_timer.start()

    def _settle(self) -> None:
        """Do whatever was waiting for the blocks that are now laid out."""
        if (document := self._document) is None:
            return
        if self._awaited and (index := bisect_left(self.outline.origins, self._awaited[0])) < len(
            document.placed
        ):
            then, self._awaited = self._awaited[1], None
            then(document.placed[index])
        if (anchor := self._pending_anchor) and (
            document.finished or document.characterCount() > anchor.position + 6000
        ):
            self._pending_anchor = None
            self._restore_scroll(anchor)
        self._wide.update()
        self._change_timer.start()

    def _rearrange(self) -> None:
        """Lay out again from the first block that the outline has changed."""
        if document := self._document:
            self._pending_anchor = self._pending_anchor or self._scroll_anchor()
            self._link_target = self._last_anchor = None
            self._wide.set_document(None)
            document.replace_blocks(self.outline.shown)
            document.add_batch()  # with the one below, enough to refill the screen before it is painted
            self._wide.set_document(document)
            self._add_batch()
            if (anchor := self._pending_anchor) and anchor.position < document.characterCount():
                self._restore_scroll(anchor)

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
        self._change_timer.start()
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
        self._wide.update()

    def _restore_scroll(self, anchor: ScrollAnchor) -> None:
        if self._document:
            anchor.restore(self._document, self.verticalScrollBar())
            self._last_anchor = (self.verticalScrollBar().value(), anchor)

    def _follow_anchor(self, link: str) -> None:
        """Open or close the details or the footnote at the cursor, or else go to the link's target."""
        if (document := self._document) is None:
            return
        start, end = self.textCursor().selectionStart(), self.textCursor().selectionEnd()
        clicked, shown_before = document.index_at(start), len(self.outline.shown)
        if self.outline.toggle(self.outline.origins[clicked], link):
            self._rearrange()
            self._select(start, end)  # so that Enter closes it again
            if len(self.outline.shown) > shown_before and clicked + 1 < len(document.placed):
                self.bring_into_view(document.placed[clicked + 1].position)
        elif (index := self.outline.index_of_anchor(link[1:])) is not None:
            self.reach(index, lambda placed: self._show_link_target(link, placed))

    def _show_link_target(self, link: str, placed: PlacedBlock) -> None:
        if self._document:
            target = self._link_target = self._document.anchors.get(link, placed.position)
            self._select(target, target)  # so that Tab continues from the target
            self.bring_into_view(target, always_scroll=True)
            self.viewport().update()

    def _select(self, start: int, end: int) -> None:
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        with self._preserving_scroll():
            self.setTextCursor(cursor)

    def _reveal_selection(self) -> None:
        if self.textCursor().hasSelection():
            self._wide.reveal(self.textCursor().position())
