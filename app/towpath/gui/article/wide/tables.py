"""Lays out a piece of a table at the width of the text, with a rule between rows."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCursor,
    QTextFrameFormat,
    QTextLength,
    QTextTableCellFormat,
    QTextTableFormat,
)

from towpath.formats.article.blocks import Block, BlockKind, Column, InlineStyle, Span
from towpath.gui.article.style import ArticleStyle

Write = Callable[[QTextCursor, Block, Iterable[Span], float], None]

_NARROW_PROSE = 8  # ems; a column is wrapped more tightly only if the table then fits
_NARROWEST_PROSE = 4
_PADDING, _TOP_PADDING = 0.5, 0.35  # ems
_Align = Qt.AlignmentFlag
_ALIGNMENTS = {
    "left": _Align.AlignLeft | _Align.AlignAbsolute,
    "center": _Align.AlignHCenter,
    "right": _Align.AlignRight | _Align.AlignAbsolute,
}


class _Widths(NamedTuple):
    """Of a column, with its padding."""

    least: float
    comfortable: float
    unwrapped: float


class Table:
    def __init__(
        self, cursor: QTextCursor, block: Block, style: ArticleStyle, gaps: tuple[int, int], write: Write
    ) -> None:
        """Insert the table at the cursor, and leave the cursor after it."""
        rows = max(cell.row + cell.rows for cell in block.cells)
        columns = len(block.columns)
        self.width = 0.0
        self._gaps = gaps
        self._rtl = block.rtl
        self._top_padding = style.em(_TOP_PADDING)
        self._indent = style.indent(block.indents)
        self._column_widths = [
            _widths(each, block, style) for each in block.columns[:: -1 if block.rtl else 1]
        ]
        if not cursor.block().text():  # the empty block that Qt keeps between two tables
            collapsed = QTextBlockFormat()
            collapsed.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            cursor.setBlockFormat(collapsed)
            self._gaps = (0, gaps[1])
        self._table = cursor.insertTable(rows, columns, _table_format(block, style, self._gaps))
        self.position = self._table.firstPosition()
        # Qt 6.8 has no right-to-left tables. Cells are filled in its order, so positions stay valid.
        cells = [
            (columns - cell.column - cell.columns if block.rtl else cell.column, cell) for cell in block.cells
        ]
        cells.sort(key=lambda each: (each[1].row, each[0]))
        for column, cell in cells:
            if cell.rows > 1 or cell.columns > 1:
                self._table.mergeCells(cell.row, column, cell.rows, cell.columns)
        plain = Block(BlockKind.TABLE, rtl=block.rtl)
        cell_formats = {header: _cell_format(header, style) for header in (False, True)}
        for column, cell in cells:
            table_cell = self._table.cellAt(cell.row, column)
            table_cell.setFormat(cell_formats[cell.header])
            paragraph = style.paragraph(plain, 0)
            numeric = block.columns[cell.column].numeric and cell.columns == 1
            if align := cell.align or ("right" if numeric else ""):
                paragraph.setAlignment(_ALIGNMENTS[align])
            inside = table_cell.firstCursorPosition()
            inside.setBlockFormat(paragraph)
            write(inside, plain, cell.spans, cell.columns / columns * 0.8)
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def fit(self, measure: int) -> None:
        """Divide the width among the columns. If their longest words do not fit, the table scrolls."""
        widths = _divide(measure - self._indent - 2, self._column_widths)
        self.width = sum(widths)
        table_format = self._table.format()
        table_format.setColumnWidthConstraints(
            [QTextLength(QTextLength.Type.FixedLength, each) for each in widths]
        )
        if table_format != self._table.format():
            self._table.setFormat(table_format)

    def shift(self, offset: int) -> None:
        table_format, margin = self._table.format(), (0 if self._rtl else self._indent) - offset
        if margin != table_format.leftMargin():
            table_format.setLeftMargin(margin)
            self._table.setFormat(table_format)

    def rect(self) -> QRectF:
        """Return the rectangle of the rows, without the gaps above and below."""
        layout = self._table.document().documentLayout()
        # Qt 6.8 gives a table's frame the right size, but the position of its first cell.
        height = layout.frameBoundingRect(self._table).height() - sum(self._gaps)
        top = layout.blockBoundingRect(self._table.firstCursorPosition().block()).top() - self._top_padding
        return QRectF(0, top, self.width, height)


def _divide(room: float, columns: list[_Widths]) -> list[float]:
    least, comfortable, most = ([*each] for each in zip(*columns, strict=True))
    if room < sum(least):
        return comfortable
    for narrow, wide in ((least, comfortable), (comfortable, most)):
        if room < sum(wide):
            share = (room - sum(narrow)) / (sum(wide) - sum(narrow))
            return [start + share * (end - start) for start, end in zip(narrow, wide, strict=True)]
    return [each + (room - sum(most)) / len(most) for each in most]


def _widths(column: Column, block: Block, style: ArticleStyle) -> _Widths:
    font = style.char_format(block, InlineStyle.CODE if column.code else InlineStyle.BOLD).font()
    word, line = map(QFontMetricsF(font).horizontalAdvance, (column.word[:24], column.line[:70]))
    limits = (style.em(_NARROWEST_PROSE), style.em(_NARROW_PROSE), line)
    padding = 2 * style.em(_PADDING) + 2
    return _Widths(*(max(style.em(1), word, min(line, limit)) + padding for limit in limits))


def _table_format(block: Block, style: ArticleStyle, gaps: tuple[int, int]) -> QTextTableFormat:
    made = QTextTableFormat()
    made.setBorder(0)
    made.setBorderCollapse(True)
    made.setCellSpacing(0)
    made.setTopMargin(gaps[0])
    made.setBottomMargin(gaps[1])
    made.setLeftMargin(0 if block.rtl else style.indent(block.indents))
    return made


def _cell_format(header: bool, style: ArticleStyle) -> QTextTableCellFormat:
    made = QTextTableCellFormat()
    made.setPadding(style.em(_PADDING))
    made.setTopPadding(style.em(_TOP_PADDING))
    made.setBottomPadding(style.em(0.45))
    made.setBottomBorder(1)
    made.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    made.setBottomBorderBrush(QColor(style.colours.edge if header else style.colours.rule))
    if header:
        made.setBackground(QColor(style.colours.panel))
    return made
