"""A story's text and images as the river shows them: set like the article, and cut if they are long."""

from collections.abc import Iterator, Sequence
from math import ceil

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QTextCharFormat, QTextCursor

from towpath.formats.article.blocks import Block, BlockKind
from towpath.gui.article import painting
from towpath.gui.article.document import ArticleDocument
from towpath.gui.article.image_slots import ImageSlots, Slot
from towpath.gui.article.style import GUTTER, ArticleStyle
from towpath.logic.search.query import Query, highlights

# In ems. A story is cut well above the limit, so that a cut never hides only a line or two.
_LONGEST_UNCUT, _CUT_AT = 80, 48
_USUAL_WIDTH = 38  # narrower text may run longer, so that it shows as many words
_TALLEST_LEAD_IMAGE = 80  # up to this, the first image does not count towards the length
_FADE = 3.5
_ORIGIN = QPoint(GUTTER, 0)  # of the text, in the document


class Excerpt(ArticleDocument):
    """Its own methods take coordinates from the top left corner of the text.

    An image keeps the frame that was reserved for it until `fit_below` is called.
    """

    def __init__(
        self, style: ArticleStyle, images: ImageSlots, blocks: Sequence[Block], width: int, *, has_more: bool
    ) -> None:
        super().__init__(images, style, images, blocks)
        self._has_more = has_more
        self._first_match: int | None = None
        frame = self.rootFrame().frameFormat()
        frame.setTopMargin(0)
        frame.setBottomMargin(0)
        self.rootFrame().setFrameFormat(frame)
        self.fit_to(width)
        while not self.finished:
            self.add_batch()
        self.setTextWidth(GUTTER + width)
        self._measure_height()

    @property
    def shows_match(self) -> bool:
        return self._first_match is not None and self.line_at(self._first_match).bottom() < self._fade_top

    @property
    def spoken(self) -> str:
        shown = (placed.block for placed in self.placed if self.extent(placed).top() < self.height)
        return "\n".join(
            " ".join(span.image.alt if span.image else span.text for span in block.all_spans)
            if block.cells or block.kind is BlockKind.IMAGE
            else block.text
            for block in shown
        )

    def highlight(self, query: Query) -> None:
        look, cursor = QTextCharFormat(), QTextCursor(self)
        look.setBackground(QColor(self.style.colours.match))
        look.setForeground(QColor(self.style.colours.text))
        cursor.beginEditBlock()
        for start, end in list(self._matches(query)):
            if self._first_match is None:
                self._first_match = start
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(look)
        cursor.endEditBlock()

    def shown_slots(self) -> list[Slot]:
        return [slot for slot in self.slots if self.line_at(slot.position).top() < self.height]

    def fit_below(self, y: float) -> None:
        """Give their true size to the images whose change would move nothing above `y`."""
        if y >= self.height:  # the end is in sight, and any change could move the cut
            return
        slots = [
            slot
            for slot in self.slots
            if slot.size != self.image_slots.size(slot, self.style, self.measure)
            and self._moves_from(slot) > y
        ]
        if slots:
            self.fit_images(slots)
            self._measure_height(ceil(y))

    def rect_of(self, slot: Slot) -> QRectF:
        """Where the image is painted: whole and undistorted, in the middle of its frame."""
        frame = super().rect_of(slot)
        size = QSizeF(self.image_slots.size(slot, self.style, self.measure))
        if size.width() > frame.width() or size.height() > frame.height():
            if self.image_slots.pixmap(slot) is None:
                return frame
            size.scale(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
        elif self.image_slots.pixmap(slot) is None and not size.isEmpty():
            return frame
        fitted = QRectF(QPointF(), size)
        fitted.moveCenter(frame.center())
        return QRectF(fitted.toRect())

    def paint(self, painter: QPainter) -> None:
        area = QRectF(0, 0, self.measure, self.height).intersected(painter.clipBoundingRect())
        if area.isEmpty():
            return
        painter.save()
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.translate(-_ORIGIN)
        area.translate(_ORIGIN)
        painting.paint_under(painter, self, self.image_slots, area.top(), area.bottom())
        self.drawContents(painter, area)
        if self.is_cut:
            page, fade = QColor(self.style.colours.page), QLinearGradient(0, self._fade_top, 0, self.height)
            fade.setColorAt(1, page)
            page.setAlpha(0)
            fade.setColorAt(0, page)
            painter.setOpacity(1)
            painter.fillRect(QRectF(GUTTER, self._fade_top, self.measure, self.height - self._fade_top), fade)
        painter.restore()

    def link_at(self, point: QPoint) -> str:
        if not QRect(0, 0, self.measure, self.height).contains(point):
            return ""
        position = QPointF(point + _ORIGIN)
        for placed in self.text_between(point.y(), point.y()):
            if placed.block.kind is BlockKind.EMBED and self.extent(placed).contains(position):
                return placed.block.spans[0].link or ""
        return self.documentLayout().anchorAt(position)

    def tooltip_at(self, point: QPoint) -> str:
        under = (slot.image for slot in self.shown_slots() if self.rect_of(slot).contains(point + _ORIGIN))
        return next((image.title or image.alt for image in under), "")

    @property
    def _fade_top(self) -> int:
        return self.height - self.is_cut * self.style.em(_FADE)

    def _moves_from(self, slot: Slot) -> float:
        """The height above which nothing moves when the slot is resized."""
        top = self.line_at(slot.position).top()
        if not slot.alone:
            return top
        return top + min(slot.size.height(), self.image_slots.size(slot, self.style, self.measure).height())

    def _measure_height(self, seen_to: int = 0) -> None:
        """Nothing above `seen_to` is cut or faded."""
        em = self.style.em
        narrowness = max(1, em(_USUAL_WIDTH) / self.measure)
        longest, cut_at = em(_LONGEST_UNCUT * narrowness), em(_CUT_AT * narrowness)
        whole = ceil(self.extent(self.placed[-1]).bottom()) if self.placed else 0
        lead = min(em(_TALLEST_LEAD_IMAGE), self.slots[0].size.height()) if self.slots else 0
        if lead and self.line_at(self.slots[0].position).top() > cut_at:
            lead = 0
        self.is_cut = self._has_more or whole > lead + longest
        self.height = min(whole, max(lead + cut_at, seen_to + em(_FADE))) if self.is_cut else whole

    def _matches(self, query: Query) -> Iterator[tuple[int, int]]:
        block = self.begin()
        while block.isValid():
            text = block.text()
            for span in highlights(query, text):
                # Qt's positions are in UTF-16 code units.
                start, end = (len(text[:each].encode("utf-16-le", "replace")) // 2 for each in span)
                yield block.position() + start, block.position() + end
            block = block.next()
