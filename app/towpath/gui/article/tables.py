"""Tables: ruled between the rows, and as wide as the text."""

import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QTextBlockFormat,
    QTextCursor,
    QTextFrameFormat,
    QTextLength,
    QTextTableCellFormat,
    QTextTableFormat,
)

from towpath.formats.article_values import Block, Cell, Kind, Span
from towpath.gui.article.style import Style

Write = Callable[[QTextCursor, Block, Iterable[Span], float], None]

_FIGURE = re.compile(r"[-+−–$£€¥~<>\s]*\d[\d\s.,]*[%×x]?")
_Align = Qt.AlignmentFlag
_ALIGNMENTS = {
    "left": _Align.AlignLeft | _Align.AlignAbsolute,
    "center": _Align.AlignHCenter,
    "right": _Align.AlignRight | _Align.AlignAbsolute,
}


def insert_table(cursor: QTextCursor, block: Block, style: Style, gap: int, write: Write) -> int:
    """Returns where it starts, and leaves the cursor after it."""
    rows = max(cell.row + cell.rows for cell in block.cells)
    columns = max(cell.column + cell.columns for cell in block.cells)
    if not cursor.block().text():  # the empty block that Qt keeps between two tables
        sliver = QTextBlockFormat()
        sliver.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
        cursor.setBlockFormat(sliver)
    table = cursor.insertTable(rows, columns, _table_format(block, style, gap))
    figures = _columns_of_figures(block.cells)
    plain = Block(Kind.TABLE, rtl=block.rtl)
    for cell in block.cells:
        # Qt's columns always run from the left.
        column = columns - cell.column - cell.columns if block.rtl else cell.column
        if cell.rows > 1 or cell.columns > 1:
            table.mergeCells(cell.row, column, cell.rows, cell.columns)
        place = table.cellAt(cell.row, column)
        place.setFormat(_cell_format(cell, style))
        paragraph = style.paragraph(plain, 0)
        if align := cell.align or ("right" if cell.column in figures and cell.columns == 1 else ""):
            paragraph.setAlignment(_ALIGNMENTS[align])
        inside = place.firstCursorPosition()
        inside.setBlockFormat(paragraph)
        write(inside, plain, cell.spans, cell.columns / columns * 0.8)
    cursor.movePosition(QTextCursor.MoveOperation.End)
    return table.firstPosition()


def _table_format(block: Block, style: Style, gap: int) -> QTextTableFormat:
    made = QTextTableFormat()
    made.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    made.setBorder(0)
    made.setBorderCollapse(True)
    made.setCellSpacing(0)
    made.setTopMargin(gap)
    (made.setRightMargin if block.rtl else made.setLeftMargin)(style.indent(block.indents))
    return made


def _cell_format(cell: Cell, style: Style) -> QTextTableCellFormat:
    made = QTextTableCellFormat()
    made.setPadding(style.em(0.5))
    made.setTopPadding(style.em(0.35))
    made.setBottomPadding(style.em(0.45))
    made.setBottomBorder(1)
    made.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    made.setBottomBorderBrush(QColor(style.colours.edge if cell.header else style.colours.rule))
    if cell.header:
        made.setBackground(QColor(style.colours.panel))
    return made


def _columns_of_figures(cells: tuple[Cell, ...]) -> set[int]:
    figures: set[int] = set()
    words = {0}
    for cell in cells:
        text = "".join(span.text for span in cell.spans)
        if cell.row and cell.columns == 1 and text.strip(" -–—"):
            (figures if _FIGURE.fullmatch(text) else words).add(cell.column)
    return figures - words
