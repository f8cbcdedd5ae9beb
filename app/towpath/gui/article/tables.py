"""Lays out tables at the width of the text, with a rule between rows."""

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

_NUMBER = re.compile(r"[-+−–$£€¥~<>\s]*\d[\d\s.,]*[%×x]?")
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
        """Insert the table at the cursor, and leave the cursor after it."""
        rows = max(cell.row + cell.rows for cell in block.cells)
        columns = max(cell.column + cell.columns for cell in block.cells)
        self._indent = style.indent(block.indents)
        self._column_widths = _column_widths(block, columns, style)[:: -1 if block.rtl else 1]
        if not cursor.block().text():  # the empty block that Qt keeps between two tables
            collapsed = QTextBlockFormat()
            collapsed.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
            cursor.setBlockFormat(collapsed)
            gaps = (0, gaps[1])
        self._table = cursor.insertTable(rows, columns, _table_format(block, style, gaps))
        self.position = self._table.firstPosition()
        numeric = _numeric_columns(block.cells)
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
            if align := cell.align or ("right" if cell.column in numeric and cell.columns == 1 else ""):
                paragraph.setAlignment(_ALIGNMENTS[align])
            inside = table_cell.firstCursorPosition()
            inside.setBlockFormat(paragraph)
            write(inside, plain, cell.spans, cell.columns / columns * 0.8)
        cursor.movePosition(QTextCursor.MoveOperation.End)

    def fit(self, measure: int) -> None:
        """Divide the width among the columns. If their longest words do not fit, the table scrolls."""
        spare = max(0.0, measure - self._indent - 2 - sum(least for least, _most in self._column_widths))
        extras = [most - least for least, most in self._column_widths]
        if sum(extras) <= spare:
            even = (spare - sum(extras)) / len(extras)
            widths = [most + even for _least, most in self._column_widths]
        else:
            widths = [least + spare * (most - least) / sum(extras) for least, most in self._column_widths]
        table_format = self._table.format()
        table_format.setColumnWidthConstraints(
            [QTextLength(QTextLength.Type.FixedLength, each) for each in widths]
        )
        self._table.setFormat(table_format)


def _column_widths(block: Block, columns: int, style: ArticleStyle) -> list[tuple[float, float]]:
    """Return, for each column, the widths of its longest word and its longest line."""
    words, code = (
        QFontMetricsF(style.char_format(block, inline_style).font())
        for inline_style in (InlineStyle.BOLD, InlineStyle.CODE)
    )
    least, most = [float(style.em(1))] * columns, [float(style.em(1))] * columns
    for cell in block.cells:
        if cell.columns == 1:
            text = "".join(span.text or "pictures" * bool(span.image) for span in cell.spans)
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


def _numeric_columns(cells: tuple[Cell, ...]) -> set[int]:
    numeric: set[int] = set()
    words = {0}
    for cell in cells:
        text = "".join(span.text for span in cell.spans)
        if cell.row and cell.columns == 1 and text.strip(" -–—"):
            (numeric if _NUMBER.fullmatch(text) else words).add(cell.column)
    return numeric - words
