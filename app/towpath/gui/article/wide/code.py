"""Lays out a piece of a code listing, with a paragraph for each line so that none wraps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtGui import QTextBlock, QTextBlockFormat, QTextCursor, QTextLayout

from towpath.formats.article.blocks import LINE_BREAK, Block, Token
from towpath.gui.article.style import ArticleStyle
from towpath.gui.article.wide.tables import Write

COPY_BUTTON = 26  # pixels


class CodeLines:
    def __init__(self, cursor: QTextCursor, block: Block, style: ArticleStyle, write: Write) -> None:
        """Write the lines, starting in the cursor's empty paragraph, and leave the cursor at their end."""
        self.coloured = False
        self._document, self._style, self._block = cursor.document(), style, block
        self._start, self._offset, self._width = cursor.position(), 0, 0.0
        spans = [replace(span, text=span.text.replace(LINE_BREAK, "\n")) for span in block.spans]
        spans[-1] = replace(spans[-1], text=spans[-1].text.removesuffix("\n"))
        first = cursor.blockFormat()
        cursor.setBlockFormat(style.paragraph(block, 0))  # which each new line inherits
        write(cursor, block, spans, 1)
        self._end = cursor.position()
        QTextCursor(self._document.findBlock(self._start)).setBlockFormat(first)

    @property
    def width(self) -> float:
        """The width that shows every line whole, with the first line clear of the copy button."""
        if not self._width:
            layout = self._document.documentLayout()
            layout.blockBoundingRect(self._document.findBlock(self._end))  # Qt lays out lazily
            widths = [line.layout().lineAt(0).naturalTextWidth() for line in self._lines()]
            widths[0] += 0 if self._block.continues else COPY_BUTTON
            self._width = max(widths) + 2 * self._style.padding(self._block)
        return self._width

    def shift(self, offset: int) -> None:
        if offset != self._offset:
            self._offset = offset
            cursor, indent = QTextCursor(self._document), QTextBlockFormat()
            cursor.setPosition(self._start)
            cursor.setPosition(self._end, QTextCursor.MoveMode.KeepAnchor)
            indent.setTextIndent(-offset)  # Qt ignores a negative margin
            cursor.mergeBlockFormat(indent)

    def colour(self, lines: Sequence[Sequence[Token]]) -> None:
        """Colour the lines, given the tokens from this piece's first line onwards."""
        self.coloured = True
        for line, tokens in zip(self._lines(), lines, strict=False):
            line.layout().setFormats([self._range(each) for each in tokens])
        self._document.markContentsDirty(self._start, self._end - self._start)

    def _range(self, token: Token) -> QTextLayout.FormatRange:
        made = QTextLayout.FormatRange()
        made.start, made.length = token.start, token.length  # type: ignore[attr-defined, unused-ignore]
        made.format = self._style.syntax_format(token.syntax)  # type: ignore[attr-defined, unused-ignore]
        return made

    def _lines(self) -> Iterator[QTextBlock]:
        line = self._document.findBlock(self._start)
        while line.isValid() and line.position() <= self._end:
            yield line
            line = line.next()
