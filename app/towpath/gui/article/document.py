"""The document that blocks are set into, and where on it each of them lies.

It is built with a cursor, a few blocks at a time. No markup is ever given to Qt.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from gettext import gettext as _
from operator import attrgetter

from PySide6.QtCore import QObject, QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextImageFormat,
    QTextLine,
    QTextList,
    QTextListFormat,
)

from towpath.formats.article.blocks import (
    LINE_BREAK,
    Block,
    BlockKind,
    InlineImage,
    InlineStyle,
    Marker,
    Span,
)
from towpath.formats.text import shorten
from towpath.formats.urls import site_name
from towpath.gui.article.image_slots import ImageSlots, Slot
from towpath.gui.article.style import GUTTER, ArticleStyle
from towpath.gui.article.tables import Table
from towpath.gui.widgets.basic import plain_tooltip

TOP_MARGIN = 14
_BLANK = "towpath:blank"
_WORK_AT_A_TIME = 6000  # in letters; a span counts as _SPAN_WORK more
_SPAN_WORK = 60
_LONGEST_LIST = 200  # adding to a list costs by its length, so a longer one carries on as another
_POSITION = attrgetter("position")
_Style = QTextListFormat.Style
_NUMBERS = {
    "1": _Style.ListDecimal,
    "a": _Style.ListLowerAlpha,
    "A": _Style.ListUpperAlpha,
    "i": _Style.ListLowerRoman,
    "I": _Style.ListUpperRoman,
}


@dataclass(frozen=True, slots=True)
class Placed:
    position: int
    end: int
    block: Block


class ArticleDocument(QTextDocument):
    def __init__(
        self, parent: QObject, style: ArticleStyle, figures: ImageSlots, blocks: Iterable[Block]
    ) -> None:
        super().__init__(parent)
        self.style = style
        self.measure = 0
        self.work = 0  # what laying it out costs
        self.placed: list[Placed] = []
        self.slots: list[Slot] = []
        self.anchors: dict[str, int] = {}
        self._figures = figures
        self._tables: list[Table] = []
        self._waiting = deque(blocks)
        self._lists: dict[int, tuple[QTextList, int]] = {}  # each with the number that would come next
        self._formats: dict[tuple[object, ...], QTextCharFormat] = {}
        self._blank = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        self._blank.fill(Qt.GlobalColor.transparent)
        self.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_BLANK), self._blank)
        self.setUndoRedoEnabled(False)
        self.setDefaultFont(style.letters(Block(BlockKind.TEXT)).font())
        frame = self.rootFrame().frameFormat()
        frame.setLeftMargin(GUTTER)
        frame.setRightMargin(0)
        frame.setTopMargin(TOP_MARGIN)
        frame.setBottomMargin(style.em(4))
        self.rootFrame().setFrameFormat(frame)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Never nothing, for then Qt would go and look for a file of that name."""
        return self._blank

    @property
    def finished(self) -> bool:
        return not self._waiting

    def set_some(self) -> None:
        cursor = QTextCursor(self)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        enough = self.work + _WORK_AT_A_TIME
        while self._waiting and self.work < enough:
            block = self._waiting.popleft()
            self._set(cursor, block)
            self.work += len(block.text) + _SPAN_WORK * (1 + len(block.all_spans))
        cursor.endEditBlock()

    def fit_to(self, measure: int) -> None:
        self.measure = measure
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        self.fit_pictures(self.slots)
        for table in self._tables:
            table.fit(measure)
        cursor.endEditBlock()

    def fit_pictures(self, slots: Iterable[Slot]) -> None:
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        for slot in slots:
            size, slot.held = self._figures.size(slot, self.style, self.measure), False
            if size == slot.size:
                continue
            slot.size = size
            cursor.setPosition(slot.position)
            cursor.setPosition(slot.position + 1, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(self._sized(cursor.charFormat().toImageFormat(), slot))
            self._close_up(cursor, slot)
        cursor.endEditBlock()

    def would_push_words(self, slot: Slot, top: int, height: int) -> bool:
        """Whether fitting this picture would move words that are on screen below it."""
        size = self._figures.size(slot, self.style, self.measure)
        if not slot.alone or size.isEmpty() or size.height() == slot.size.height():
            return False
        words = [
            placed
            for placed in (self.placed[index] for index in self.placed_between(top, top + height))
            if placed.block.kind is not BlockKind.PICTURE
            and (area := self.extent(placed)).bottom() > top
            and area.top() < top + height
        ]
        # Above the first words, scrolling makes up for it.
        return bool(words) and words[0].position < slot.position < words[-1].position

    def leave_room(self, index: int, height: int) -> None:
        """Under the block at `index`, for widgets."""
        cursor = QTextCursor(self.findBlock(self.placed[index].position))
        paragraph = cursor.blockFormat()
        if paragraph.bottomMargin() != height:
            paragraph.setBottomMargin(height)
            cursor.setBlockFormat(paragraph)

    def position_at(self, y: float) -> int:
        point = QPointF(GUTTER + 1, max(0, y))
        return max(0, self.documentLayout().hitTest(point, Qt.HitTestAccuracy.FuzzyHit))

    def placed_between(self, top: float, bottom: float) -> range:
        """Indexes into `placed`, with one to spare at each end."""
        first = bisect_right(self.placed, self.position_at(top), key=_POSITION) - 2
        last = bisect_right(self.placed, self.position_at(bottom), key=_POSITION) + 1
        return range(max(0, first), min(len(self.placed), last))

    def slots_between(self, top: float, bottom: float) -> list[Slot]:
        if not self.slots or not (indexes := self.placed_between(top, bottom)):
            return []
        first = bisect_left(self.slots, self.placed[indexes[0]].position, key=_POSITION)
        return self.slots[first : bisect_right(self.slots, self.placed[indexes[-1]].end, key=_POSITION)]

    def line_at(self, position: int) -> QRectF:
        line, origin, _offset = self._line(position)
        return line.rect().translated(origin) if line.isValid() else QRectF(origin, origin)

    def extent(self, placed: Placed) -> QRectF:
        """From its first line to its last, across what its indent leaves of the measure."""
        block = placed.block
        top, bottom = self.line_at(placed.position).top(), self.line_at(placed.end).bottom()
        indent, padding = self.style.indent(block.indents), self.style.padding(block)
        left = GUTTER + (0 if block.rtl else indent)
        return QRectF(left, top - padding, self.measure - indent, bottom - top + 2 * padding)

    def rect_of(self, slot: Slot) -> QRectF:
        line, origin, offset = self._line(slot.position)
        if not line.isValid():
            return QRectF()
        width, start, end = slot.size.width(), _x_of(line, offset), _x_of(line, offset + 1)
        if slot.alone:
            left = line.naturalTextRect().left()
        elif abs(abs(end - start) - width) < 1:
            left = min(start, end)
        else:  # the text changes direction here
            left = start - width if slot.block.rtl else start
        top = line.y() + line.ascent() - slot.size.height()
        return QRectF(QPointF(round(origin.x() + left), round(origin.y() + top)), slot.size)

    def _line(self, position: int) -> tuple[QTextLine, QPointF, int]:
        block = self.findBlock(min(position, self.characterCount() - 1))
        origin = self.documentLayout().blockBoundingRect(block).topLeft()
        offset = position - block.position()
        return block.layout().lineForTextPosition(offset), origin, offset

    def _set(self, cursor: QTextCursor, block: Block) -> None:
        above = self.placed[-1].block if self.placed else None
        gap = self.style.gap(above, block)
        if block.kind is BlockKind.TABLE:
            # Qt ignores the top margin of what follows a table.
            below = self.style.gap(block, self._waiting[0]) if self._waiting else 0
            table = Table(cursor, block, self.style, (gap, below), self._write)
            table.fit(self.measure)
            self._tables.append(table)
            self.placed.append(Placed(table.position, cursor.position() - 1, block))
            return
        paragraph, letters = self.style.paragraph(block, gap), self.style.letters(block)
        if block.marker:
            letters = self.style.marker(block)
        elif block.kind is BlockKind.CAPTION and above and above.kind is BlockKind.PICTURE:
            paragraph.setAlignment(Qt.AlignmentFlag.AlignHCenter)  # as its picture is
        if above is None or above.kind is BlockKind.TABLE:  # Qt leaves an empty block after a table
            cursor.setBlockFormat(paragraph)
            cursor.setBlockCharFormat(letters)
        else:
            cursor.insertBlock(paragraph, letters)
        position = cursor.position()
        if block.marker:
            self._add_to_list(cursor, block, block.marker)
        self._write(cursor, block, _card(block) if block.kind is BlockKind.EMBED else block.spans, 1)
        self.placed.append(Placed(position, cursor.position(), block))

    def _write(self, cursor: QTextCursor, block: Block, spans: Iterable[Span], share: float) -> None:
        for span in spans:
            for anchor in span.anchors:
                self.anchors.setdefault(f"#{anchor}", cursor.position())
            if span.picture:
                self._insert_picture(cursor, block, span.picture, span.link, share)
                continue
            key = (block.kind, block.level, block.indents, span.styles, span.link)
            if key not in self._formats:
                self._formats[key] = self.style.letters(block, span.styles, span.link)
            cursor.insertText(span.text, self._formats[key])

    def _insert_picture(
        self, cursor: QTextCursor, block: Block, picture: InlineImage, link: str | None, share: float
    ) -> None:
        """Only its room is in the document. The view paints the picture, at the screen's own resolution."""
        slot = Slot(cursor.position(), picture, block, share, cursor.blockFormat().topMargin())
        slot.size = self._figures.size(slot, self.style, self.measure)
        self.slots.append(slot)
        image = QTextImageFormat()
        image.setName(_BLANK)
        image.setProperty(QTextFormat.Property.ImageAltText, picture.alt)
        image.setToolTip(plain_tooltip(picture.title or picture.alt))
        if link:
            image.setAnchor(True)
            image.setAnchorHref(link)
        cursor.insertImage(self._sized(image, slot))
        self._close_up(cursor, slot)

    @staticmethod
    def _sized(image: QTextImageFormat, slot: Slot) -> QTextImageFormat:
        image.setWidth(max(1, slot.size.width()))
        image.setHeight(max(1, slot.size.height()))
        return image

    @staticmethod
    def _close_up(cursor: QTextCursor, slot: Slot) -> None:
        """A picture with nothing to show leaves no gap."""
        if slot.alone:
            gone, heights = slot.size.isEmpty(), QTextBlockFormat.LineHeightTypes
            paragraph = cursor.blockFormat()
            paragraph.setTopMargin(0 if gone else slot.gap)
            paragraph.setLineHeight(1, (heights.FixedHeight if gone else heights.SingleHeight).value)
            cursor.setBlockFormat(paragraph)

    def _add_to_list(self, cursor: QTextCursor, block: Block, marker: Marker) -> None:
        items, expected = self._lists.get(marker.list_id, (None, 0))
        if items is not None and marker.number == expected and items.count() < _LONGEST_LIST:
            items.add(cursor.block())
        else:
            shape = QTextListFormat()
            shape.setStyle(_NUMBERS.get(marker.style, _Style.ListDisc))
            # Qt writes the number from the left, and its stop belongs on the side of the words.
            shape.setNumberSuffix("" if block.rtl else ".\u200a")
            shape.setNumberPrefix("\u200a." if block.rtl else "")
            shape.setStart(marker.number)
            shape.setIndent(0)
            items = cursor.createList(shape)
        self._lists[marker.list_id] = (items, marker.number + 1)


def _x_of(line: QTextLine, offset: int) -> float:
    x: float = line.cursorToX(offset)[0]  # type: ignore[index]
    return x


def _card(block: Block) -> list[Span]:
    first = block.spans[0]
    address = (first.link or "").partition("://")[2].removeprefix("www.")
    title, under = block.text, site_name(first.link or "")
    if title == under:
        title, under = _("Open on {site}").format(site=under), shorten(address, 48)
    return [
        replace(first, text=title, styles=InlineStyle.BOLD),
        Span(LINE_BREAK + under, InlineStyle.SMALL, first.link),
    ]
