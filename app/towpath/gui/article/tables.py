"""Tables: ruled between the rows, and as wide as the text."""

import re
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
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

from towpath.formats.article.blocks import LINE_BREAK, Block, BlockKind, Cell, InlineStyle, Span
from towpath.gui.article.style import ArticleStyle

Write = Callable[[QTextCursor, Block, Iterable[Span], float], None]

_FIGURE = re.compile(r"[-+−–$£€¥~<>\s]*\d[\d\s.,]*[%×x]?")
_PADDING = 0.5  # ems
_Align = Qt.AlignmentFlag
_ALIGNMENTS = {
    "left": _Align.AlignLeft | _Align.AlignAbsolute,
    "center": _Align.AlignHCenter,
    "right": _Align.AlignRight | _Align.AlignAbsolute,
}


class Table:
    def __init__(
        self, cursor: QTextCursor, block: Block, style: ArticleStyle, gaps: tuple[int, int], write: Write
    ) -> None:
        """Sets the block at the cursor, and leaves the cursor after it."""
        rows = max(cell.row + cell.rows for cell in block.cells)
        columns = max(cell.column + cell.columns for cell in block.cells)
        self._indent = style.indent(block.indents)
        self._needs = _needs(block, columns, style)[:: -1 if block.rtl else 1]
        if not cursor.block().text():  # the empty block that Qt keeps between two tables
            sliver = QTextBlockFormat()
            sliver.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            cursor.setBlockFormat(sliver)
            gaps = (0, gaps[1])
        self._table = cursor.insertTable(rows, columns, _table_format(block, style, gaps))
        self.position = self._table.firstPosition()
        figures = _columns_of_figures(block.cells)
        # Qt's columns always run from the left, and they are filled in its order so that positions hold.
        cells = [
            (columns - cell.column - cell.columns if block.rtl else cell.column, cell) for cell in block.cells
        ]
        cells.sort(key=lambda each: (each[1].row, each[0]))
        for column, cell in cells:
            if cell.rows > 1 or cell.columns > 1:
                self._table.mergeCells(cell.row, column, cell.rows, cell.columns)
        plain = Block(BlockKind.TABLE, rtl=block.rtl)
        looks = {header: _cell_format(header, style) for header in (False, True)}
        for column, cell in cells:
            place = self._table.cellAt(cell.row, column)
            place.setFormat(looks[cell.header])
            paragraph = style.paragraph(plain, 0)
            if align := cell.align or ("right" if cell.column in figures and cell.columns == 1 else ""):
                paragraph.setAlignment(_ALIGNMENTS[align])
            inside = place.firstCursorPosition()
            inside.setBlockFormat(paragraph)
            write(inside, plain, cell.spans, cell.columns / columns * 0.8)
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def fit(self, measure: int) -> None:
        """Shares the measure among the columns. Sooner than break words, the table scrolls sideways."""
        spare = max(0.0, measure - self._indent - 2 - sum(least for least, _most in self._needs))
        wishes = [most - least for least, most in self._needs]
        if sum(wishes) <= spare:
            even = (spare - sum(wishes)) / len(wishes)
            widths = [most + even for _least, most in self._needs]
        else:
            widths = [least + spare * (most - least) / sum(wishes) for least, most in self._needs]
        shape = self._table.format()
        shape.setColumnWidthConstraints([QTextLength(QTextLength.Type.FixedLength, each) for each in widths])
        self._table.setFormat(shape)


def _needs(block: Block, columns: int, style: ArticleStyle) -> list[tuple[float, float]]:
    """For each column, the width of its longest word and of its longest line."""
    words, code = (
        QFontMetricsF(style.letters(block, mark).font()) for mark in (InlineStyle.BOLD, InlineStyle.CODE)
    )
    least, most = [float(style.em(1))] * columns, [float(style.em(1))] * columns
    for cell in block.cells:
        if cell.columns == 1:
            text = "".join(span.text or "pictures" * bool(span.picture) for span in cell.spans)
            metrics = code if any(InlineStyle.CODE in span.styles for span in cell.spans) else words
            word = metrics.horizontalAdvance(max(text.split(), key=len, default="")[:14])
            line = metrics.horizontalAdvance(max(text.split(LINE_BREAK), key=len)[:70])
            least[cell.column] = max(least[cell.column], word)
            most[cell.column] = max(most[cell.column], line, word)
    padding = 2 * style.em(_PADDING) + 2
    return [(word + padding, line + padding) for word, line in zip(least, most, strict=True)]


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
    made.setTopPadding(style.em(0.35))
    made.setBottomPadding(style.em(0.45))
    made.setBottomBorder(1)
    made.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    made.setBottomBorderBrush(QColor(style.colours.edge if header else style.colours.rule))
    if header:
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
