"""The scroll bars, copy buttons and colours of the code listings and tables that are on screen."""

from collections.abc import Iterator
from functools import partial, reduce
from math import ceil

from PySide6.QtCore import QObject, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QTextCursor, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QTextEdit, QToolButton

from towpath.formats.article.blocks import Token
from towpath.gui.article import painting
from towpath.gui.article.document import ArticleDocument
from towpath.gui.article.wide.code import COPY_BUTTON, CodeLines
from towpath.gui.article.wide.whole import WideBlock
from towpath.gui.context import Context
from towpath.gui.widgets.basic import icon_button
from towpath.model.translation import _

_BAR_HEIGHT = 12
_STEP = 24  # pixels for an arrow key
_CLEARANCE = 48  # between a revealed position and the edge


class WideControls(QObject):
    def __init__(self, context: Context, view: QTextEdit) -> None:
        super().__init__(view)
        self._context = context
        self._view = view
        self._document: ArticleDocument | None = None
        self._areas: dict[WideBlock, QRectF] = {}  # of those on screen, in document coordinates
        self._bars: dict[WideBlock, QScrollBar] = {}
        self._buttons: dict[WideBlock, QToolButton] = {}
        self._tokens: dict[tuple[str, str], list[list[Token]]] = {}  # by language and code
        self._updating = False

    def set_document(self, document: ArticleDocument | None) -> None:
        self._document = document
        self.update()

    def forget_colours(self) -> None:
        self._tokens.clear()

    def update(self) -> None:
        """Bring what is on screen up to date, after any scroll or change of layout."""
        if self._updating:  # shifting a piece lays it out, which can move the scroll bars
            return
        self._updating = True
        try:
            self._areas = {wide: self._update_one(wide, near) for wide, near in self._on_screen().items()}
            for widgets in (self._bars, self._buttons):
                for wide in widgets.keys() - self._areas.keys():
                    gone = widgets.pop(wide)
                    if gone.hasFocus():
                        self._view.setFocus()
                    gone.hide()
                    gone.deleteLater()
        finally:
            self._updating = False

    def turn_wheel(self, event: QWheelEvent) -> bool:
        """Scroll the block under the pointer for a sideways turn. Return False for any other turn."""
        turn = event.pixelDelta() if not event.pixelDelta().isNull() else event.angleDelta() * 0.6
        shifted = Qt.KeyboardModifier.ShiftModifier in event.modifiers()
        if abs(turn.x()) <= abs(turn.y()) and not shifted:
            return False
        y = event.position().y() + self._top()
        for wide, bar in self._overflowing():
            if self._areas[wide].top() <= y <= self._areas[wide].bottom():
                _move(bar, -(turn.x() or turn.y()))
                return True
        return False

    def step(self, direction: int) -> None:
        """Scroll the overflowing block that is nearest the middle of the screen."""
        middle = self._top() + self._view.viewport().height() / 2

        def distance(each: tuple[WideBlock, QScrollBar]) -> float:
            area = self._areas[each[0]]
            return max(area.top() - middle, middle - area.bottom())

        if nearest := min(self._overflowing(), key=distance, default=None):
            _move(nearest[1], direction * _STEP)

    def reveal(self, position: int) -> None:
        """Scroll sideways if this position of the document is in the hidden part of a block."""
        self.update()
        wide = self._document.wide.get(self._document.index_at(position)) if self._document else None
        if wide is None or (bar := self._bars.get(wide)) is None:
            return
        cursor, area = QTextCursor(self._view.document()), self._areas[wide]
        cursor.setPosition(position)
        if self._view.cursorRect(cursor).x() <= area.left():
            _move(bar, -bar.maximum())  # Qt does not tell how far to the left of the text a position is
        if (beyond := self._view.cursorRect(cursor).x() - round(area.right())) > 0:
            _move(bar, beyond + _CLEARANCE)

    def paint_margins(self, painter: QPainter) -> None:
        """Paint over the text that sticks out at the sides, since Qt cannot clip part of a document."""
        if document := self._document:
            page, width = QColor(document.style.colours.page), self._view.viewport().width()
            for wide, bar in self._overflowing():
                area = self._areas[wide].adjusted(0, -1, 0, 1)
                painter.fillRect(QRectF(area.right(), area.top(), width, area.height()), page)
                if bar.value() or wide.blocks[0].rtl:
                    painter.fillRect(QRectF(0, area.top(), area.left(), area.height()), page)
                    for index in document.placed_between(area.top(), area.bottom()):
                        painting.paint_indents(painter, document, index)

    def _top(self) -> int:
        return self._view.verticalScrollBar().value()

    def _overflowing(self) -> Iterator[tuple[WideBlock, QScrollBar]]:
        return ((wide, bar) for wide, bar in list(self._bars.items()) if bar.maximum())

    def _on_screen(self) -> dict[WideBlock, list[int]]:
        """Return the blocks that are on screen or next to it, with the numbers of those of their pieces."""
        found: dict[WideBlock, list[int]] = {}
        if (document := self._document) and document.wide:
            for index in document.placed_between(self._top(), self._top() + self._view.viewport().height()):
                if wide := document.wide.get(index):
                    found.setdefault(wide, []).append(index - wide.first)
        return found

    def _update_one(self, wide: WideBlock, numbers: list[int]) -> QRectF:
        assert self._document is not None
        extents = (self._document.extent(self._document.placed[wide.first + each]) for each in numbers)
        area = reduce(QRectF.united, extents)
        width = max(wide.pieces[each].width for each in numbers)
        if wide.is_code:
            width = wide.widest_line = max(width, wide.widest_line)
            self._colour(wide, numbers)
            self._place_button(wide, area, visible=numbers[0] == 0)
        overflow = max(0, ceil(width - area.width()))
        wide.scrolled = min(wide.scrolled, overflow)
        for each in numbers:
            wide.pieces[each].shift(overflow - wide.scrolled if wide.blocks[0].rtl else wide.scrolled)
        if overflow or wide in self._bars:
            self._place_bar(wide, area, overflow)
        return area

    def _place_bar(self, wide: WideBlock, area: QRectF, overflow: int) -> None:
        if wide not in self._bars:
            made = self._bars[wide] = QScrollBar(Qt.Orientation.Horizontal, self._view.viewport())
            made.setAccessibleName(_("Scroll the code") if wide.is_code else _("Scroll the table"))
            made.setLayoutDirection(
                Qt.LayoutDirection.RightToLeft if wide.blocks[0].rtl else Qt.LayoutDirection.LeftToRight
            )
            made.setSingleStep(_STEP)
            made.setCursor(Qt.CursorShape.ArrowCursor)
            made.valueChanged.connect(partial(self._scrolled, wide))
        bar, scrolled = self._bars[wide], wide.scrolled
        bar.setRange(0, overflow)
        bar.setPageStep(round(area.width()))
        bar.setValue(scrolled)
        # The bar of a tall block stays at the foot of the screen until the block's end comes into view.
        foot = area.bottom() + (-1 if wide.is_code else _BAR_HEIGHT) - self._top()
        foot = min(foot, max(self._view.viewport().height(), area.top() - self._top() + 3 * _BAR_HEIGHT))
        bar.setGeometry(
            round(area.left()) + 2, round(foot) - _BAR_HEIGHT, round(area.width()) - 4, _BAR_HEIGHT
        )
        bar.setVisible(overflow > 0)

    def _place_button(self, wide: WideBlock, area: QRectF, *, visible: bool) -> None:
        if wide not in self._buttons:
            made = icon_button(self._context.theme, "copy", _("Copy code"), partial(self._copy, wide))
            made.setParent(self._view.viewport())
            made.setProperty("kind", "over-code")
            made.setIconSize(QSize(16, 16))
            made.setFixedSize(COPY_BUTTON, COPY_BUTTON)
            self._buttons[wide] = made
        self._buttons[wide].move(round(area.right()) - COPY_BUTTON, round(area.top()) + 8 - self._top())
        self._buttons[wide].setVisible(visible)

    def _scrolled(self, wide: WideBlock, value: int) -> None:
        wide.scrolled = value
        self.update()
        self._view.viewport().update()

    def _copy(self, wide: WideBlock) -> None:
        QGuiApplication.clipboard().setText(wide.source)
        self._context.tell(_("Code copied."))

    def _colour(self, wide: WideBlock, numbers: list[int]) -> None:
        if not (language := wide.blocks[0].language):
            return
        key = (language, "\n".join(wide.piece_texts))
        if key not in self._tokens:
            self._tokens[key] = []
            self._context.run(self._find_tokens(key), self)
        for number in numbers if self._tokens[key] else ():
            if isinstance(piece := wide.pieces[number], CodeLines) and not piece.coloured:
                piece.colour(self._tokens[key][wide.first_line_of(number) :])

    async def _find_tokens(self, key: tuple[str, str]) -> None:
        tokens = await self._context.library.media.code_tokens(*key)
        if key in self._tokens:  # the story is still open
            self._tokens[key] = tokens
            self.update()


def _move(bar: QScrollBar, rightwards: int) -> None:
    bar.setValue(bar.value() + (-rightwards if bar.isRightToLeft() else rightwards))
