"""The QTextDocument of an article, and the geometry of its blocks.

It is built with a cursor, a batch of blocks at a time, so Qt never parses a feed's markup.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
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
from towpath.gui.article.formulas import insert_formula
from towpath.gui.article.image_slots import ImageSlots, Slot
from towpath.gui.article.style import GUTTER, ArticleStyle
from towpath.gui.article.wide.code import CodeLines
from towpath.gui.article.wide.tables import Table
from towpath.gui.article.wide.whole import WideBlock
from towpath.gui.theme.script_fonts import fallback_family
from towpath.gui.widgets.basic import plain_tooltip
from towpath.model.translation import _

TOP_MARGIN = 14
_BLANK = "towpath:blank"
_WORK_PER_BATCH = 6000  # in characters; each span adds _SPAN_WORK
_SPAN_WORK = 60
_TABLE_WORK = 3  # times that of other text, as Qt lays out each cell several times
_LONGEST_LIST = 200  # QTextList.add is O(n), so a longer list is split into several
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
class PlacedBlock:
    position: int
    end: int
    block: Block


class ArticleDocument(QTextDocument):
    def __init__(
        self, parent: QObject, style: ArticleStyle, image_slots: ImageSlots, blocks: Iterable[Block]
    ) -> None:
        super().__init__(parent)
        self.style = style
        self.measure = 0
        self.work = 0  # the estimated cost of layout, in characters
        self.placed: list[PlacedBlock] = []
        self.slots: list[Slot] = []
        self.anchors: dict[str, int] = {}
        self.image_slots = image_slots
        self.wide: dict[int, WideBlock] = {}  # code and tables, by the index in `placed` of each piece
        self._tables: dict[int, Table] = {}  # by position
        self._waiting = deque(blocks)
        self._lists: dict[int, tuple[QTextList, int]] = {}  # by list id, with the next item's number
        self._formats: dict[tuple[object, ...], QTextCharFormat] = {}
        self._blank = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        self._blank.fill(Qt.GlobalColor.transparent)
        self.addResource(QTextDocument.ResourceType.ImageResource, QUrl(_BLANK), self._blank)
        self.setUndoRedoEnabled(False)
        self.setDefaultFont(style.char_format(Block(BlockKind.TEXT)).font())
        frame = self.rootFrame().frameFormat()
        frame.setLeftMargin(GUTTER)
        frame.setRightMargin(0)
        frame.setTopMargin(TOP_MARGIN)
        frame.setBottomMargin(style.em(4))
        self.rootFrame().setFrameFormat(frame)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Return a blank image for any resource. Given None, Qt would load a local file of that name."""
        return self._blank

    @property
    def finished(self) -> bool:
        return not self._waiting

    def add_batch(self) -> None:
        """Append the next batch of blocks, few enough to keep the window responsive."""
        cursor = QTextCursor(self)
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        enough = self.work + _WORK_PER_BATCH
        while self._waiting and self.work < enough:
            block = self._waiting.popleft()
            self._add_block(cursor, block)
            self.work += _work(block)
        cursor.endEditBlock()

    def replace_blocks(self, blocks: Sequence[Block]) -> None:
        """Keep what is laid out up to the first block that differs. `add_batch` adds the rest."""
        pairs = zip(self.placed, blocks, strict=False)
        kept = sum(1 for _pair in takewhile(lambda pair: pair[0].block == pair[1], pairs))
        # Qt gives an empty paragraph the format of the one that it is merged with.
        while kept > 1 and (self.placed[kept - 1].block.kind is BlockKind.RULE or _continues(blocks, kept)):
            kept -= 1
        last = self.placed[kept - 1] if kept else None
        cut = last.end + (last.block.kind is BlockKind.TABLE) if last else 0
        self.work -= sum(_work(each.block) for each in self.placed[kept:])
        del self.placed[kept:]
        self.slots = [slot for slot in self.slots if slot.position < cut]
        self.anchors = {name: position for name, position in self.anchors.items() if position < cut}
        self.wide = {index: wide for index, wide in self.wide.items() if index < kept}
        self._tables = {position: table for position, table in self._tables.items() if position < cut}
        self._lists.clear()
        self._waiting = deque(blocks[kept:])
        cursor = QTextCursor(self)
        cursor.setPosition(cut)
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()

    def index_at(self, position: int) -> int:
        """Return the index into `placed` of the block that holds a position."""
        return max(0, bisect_right(self.placed, position, key=_POSITION) - 1)

    def fit_to(self, measure: int) -> None:
        self.measure = measure
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        self.fit_images(self.slots)
        for table in self._tables.values():
            table.fit(measure)
        cursor.endEditBlock()

    def fit_images(self, slots: Iterable[Slot]) -> None:
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        for slot in slots:
            size = self.image_slots.size(slot, self.style, self.measure)
            if size == slot.size and size.width() <= self.measure:
                continue
            slot.size = size
            cursor.setPosition(slot.position)
            cursor.setPosition(slot.position + 1, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(self._sized(cursor.charFormat().toImageFormat(), slot))
            self._collapse_if_empty(cursor, slot)
        cursor.endEditBlock()

    def leave_room(self, index: int, height: int) -> None:
        """Set the bottom margin of the block at `index`, to make room for widgets."""
        cursor = QTextCursor(self.findBlock(self.placed[index].position))
        paragraph = cursor.blockFormat()
        if paragraph.bottomMargin() != height:
            paragraph.setBottomMargin(height)
            cursor.setBlockFormat(paragraph)

    def position_at(self, y: float) -> int:
        point = QPointF(GUTTER + 1, max(0, y))
        return max(0, self.documentLayout().hitTest(point, Qt.HitTestAccuracy.FuzzyHit))

    def placed_between(self, top: float, bottom: float) -> range:
        """Return the indexes into `placed` between two heights, and one more at each end."""
        first = bisect_right(self.placed, self.position_at(top), key=_POSITION) - 2
        last = bisect_right(self.placed, self.position_at(bottom), key=_POSITION) + 1
        return range(max(0, first), min(len(self.placed), last))

    def text_between(self, top: float, bottom: float) -> list[PlacedBlock]:
        """Return the blocks, other than images, that are at least partly between two heights."""
        return [
            placed
            for placed in (self.placed[index] for index in self.placed_between(top, bottom))
            if placed.block.kind is not BlockKind.IMAGE
            and (area := self.extent(placed)).bottom() > top
            and area.top() < bottom
        ]

    def slots_between(self, top: float, bottom: float) -> list[Slot]:
        if not self.slots or not (indexes := self.placed_between(top, bottom)):
            return []
        first = bisect_left(self.slots, self.placed[indexes[0]].position, key=_POSITION)
        return self.slots[first : bisect_right(self.slots, self.placed[indexes[-1]].end, key=_POSITION)]

    def line_at(self, position: int) -> QRectF:
        line, origin, _offset = self._line(position)
        return line.rect().translated(origin) if line.isValid() else QRectF(origin, origin)

    def extent(self, placed: PlacedBlock) -> QRectF:
        """Return the block's rectangle, with its padding and without its indent."""
        block = placed.block
        if block.kind is BlockKind.TABLE:
            rows = self._tables[placed.position].rect()
            top, bottom = rows.top(), rows.bottom()
        else:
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
            left = line.naturalTextRect().left() - max(0, width - self.measure) / 2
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

    def _add_block(self, cursor: QTextCursor, block: Block) -> None:
        above = self.placed[-1].block if self.placed else None
        gap = self.style.gap(above, block)
        if block.kind is BlockKind.TABLE:
            # Qt 6.8 ignores the top margin of the block after a table.
            below = self.style.gap(block, self._waiting[0]) if self._waiting else 0
            table = Table(cursor, block, self.style, (gap, below), self._write)
            table.fit(self.measure)
            self._tables[table.position] = table
            self._add_piece(block, table)
            self.placed.append(PlacedBlock(table.position, cursor.position() - 1, block))
            return
        paragraph, char_format = self.style.paragraph(block, gap), self.style.char_format(block)
        if block.marker:
            char_format = self.style.marker(block)
        elif block.kind is BlockKind.CAPTION and above and above.kind is BlockKind.IMAGE:
            paragraph.setAlignment(Qt.AlignmentFlag.AlignHCenter)  # centred like its image
        if above is None or above.kind is BlockKind.TABLE:  # Qt leaves an empty block after a table
            cursor.setBlockFormat(paragraph)
            cursor.setBlockCharFormat(char_format)
        else:
            cursor.insertBlock(paragraph, char_format)
        position = cursor.position()
        if block.kind is BlockKind.CODE:
            self._add_piece(block, CodeLines(cursor, block, self.style, self._write))
        else:
            self._write(
                cursor, block, _embed_spans(block) if block.kind is BlockKind.EMBED else block.spans, 1
            )
        if block.marker:
            self._add_to_list(QTextCursor(self.findBlock(position)), block, block.marker)
        self.placed.append(PlacedBlock(position, cursor.position(), block))

    def _add_piece(self, block: Block, piece: CodeLines | Table) -> None:
        index = len(self.placed)
        if not (block.continues and (wide := self.wide.get(index - 1))):
            wide = WideBlock(index, [block, *takewhile(lambda each: each.continues, self._waiting)])
        wide.pieces.append(piece)
        self.wide[index] = wide

    def _write(self, cursor: QTextCursor, block: Block, spans: Iterable[Span], share: float) -> None:
        for span in spans:
            for anchor in span.anchors:
                self.anchors.setdefault(f"#{anchor}", cursor.position())
            if span.image:
                self._insert_image(cursor, block, span.image, span.link, share)
                continue
            fallback = fallback_family(span.text)
            key = (block.kind, block.level, block.indents, span.styles, span.link, fallback)
            if key not in self._formats:
                made = self._formats[key] = self.style.char_format(block, span.styles, span.link)
                if fallback:
                    made.setFontFamilies([made.font().families()[0], fallback, *made.font().families()[1:]])
            if span.formula:
                insert_formula(cursor, span.text, span.formula, self._formats[key])
            else:
                cursor.insertText(span.text, self._formats[key])

    def _insert_image(
        self, cursor: QTextCursor, block: Block, image: InlineImage, link: str | None, share: float
    ) -> None:
        """Insert a blank placeholder. The view paints the image over it, at the screen's resolution."""
        slot = Slot(cursor.position(), image, block, share, cursor.blockFormat().topMargin(), link)
        slot.size = self.image_slots.size(slot, self.style, self.measure)
        self.slots.append(slot)
        text_format = QTextImageFormat()
        text_format.setName(_BLANK)
        text_format.setProperty(QTextFormat.Property.ImageAltText, image.alt)
        text_format.setToolTip(plain_tooltip(image.title or image.alt))
        if link:
            text_format.setAnchor(True)
            text_format.setAnchorHref(link)
        cursor.insertImage(self._sized(text_format, slot))
        self._collapse_if_empty(cursor, slot)

    def _sized(self, text_format: QTextImageFormat, slot: Slot) -> QTextImageFormat:
        text_format.setWidth(max(1, min(self.measure, slot.size.width())))  # a wide image overhangs it
        text_format.setHeight(max(1, slot.size.height()))
        return text_format

    @staticmethod
    def _collapse_if_empty(cursor: QTextCursor, slot: Slot) -> None:
        """Collapse the paragraph of an image that has nothing to show, or expand it again."""
        if slot.alone:
            empty, heights = slot.size.isEmpty(), QTextBlockFormat.LineHeightTypes
            paragraph = cursor.blockFormat()
            paragraph.setTopMargin(0 if empty else slot.gap)
            paragraph.setLineHeight(1, (heights.FixedHeight if empty else heights.SingleHeight).value)
            cursor.setBlockFormat(paragraph)

    def _add_to_list(self, cursor: QTextCursor, block: Block, marker: Marker) -> None:
        items, expected = self._lists.get(marker.list_id, (None, 0))
        if items is not None and marker.number == expected and items.count() < _LONGEST_LIST:
            items.add(cursor.block())
        else:
            list_format = QTextListFormat()
            list_format.setStyle(_NUMBERS.get(marker.style, _Style.ListDisc))
            # Qt 6.8 draws list numbers left to right, so right-to-left text needs the dot as a prefix.
            list_format.setNumberSuffix("" if block.rtl else ".\u200a")
            list_format.setNumberPrefix("\u200a." if block.rtl else "")
            list_format.setStart(marker.number)
            list_format.setIndent(0)
            items = cursor.createList(list_format)
        self._lists[marker.list_id] = (items, marker.number + 1)


def _work(block: Block) -> int:
    work = len(block.text) + _SPAN_WORK * (1 + len(block.all_spans))
    return work * _TABLE_WORK if block.kind is BlockKind.TABLE else work


def _continues(blocks: Sequence[Block], index: int) -> bool:
    return index < len(blocks) and blocks[index].continues


def _x_of(line: QTextLine, offset: int) -> float:
    x: float = line.cursorToX(offset)[0]  # type: ignore[index]
    return x


def _embed_spans(block: Block) -> list[Span]:
    first = block.spans[0]
    url = (first.link or "").partition("://")[2].removeprefix("www.")
    title, under = block.text, site_name(first.link or "")
    if title == under:
        title, under = _("Open on {site}").format(site=under), shorten(url, 48)
    return [
        replace(first, text=title, styles=InlineStyle.BOLD),
        Span(LINE_BREAK + under, InlineStyle.SMALL, first.link),
    ]
