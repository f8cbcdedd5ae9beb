"""A list of two-line rows, painted like the river's cards."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from towpath.gui.theme.badges import paint_badge
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets.basic import Tone, plain_tooltip

ROW_HEIGHT = 54
_BADGE = 18
_LONGEST = 400  # characters; no row shows more, and eliding measures the whole string

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True, slots=True)
class ListRow:
    key: Hashable
    title: str
    detail: str
    tone: Tone = "muted"
    aside: str = ""


class RowList(QListView):
    """A list that retains its selection, by key, and its scroll position when its rows are replaced."""

    chosen = Signal()

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self._rows = _RowModel(self)
        self._replacing = False
        self.setAccessibleName(name)
        self.setProperty("kind", "bare")
        self.setModel(self._rows)
        self.setItemDelegate(_RowDelegate(theme, self, self._rows))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.selectionModel().selectionChanged.connect(self._selection_changed)

    def selected(self) -> list[Any]:
        """Return the keys of the selected rows, from the top."""
        spans = self.selectionModel().selection().toList()
        numbers = {number for span in spans for number in range(span.top(), span.bottom() + 1)}
        return [self._rows.rows[number].key for number in sorted(numbers)]

    def show_rows(self, rows: Sequence[ListRow]) -> None:
        if [row.key for row in rows] == [row.key for row in self._rows.rows]:
            self._rows.update(rows)
        else:
            self._replace(rows)
        self.chosen.emit()

    def choose(self, number: int) -> None:
        flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
        self.selectionModel().setCurrentIndex(self._rows.index(number), flag)

    def _replace(self, rows: Sequence[ListRow]) -> None:
        keys, former = set(self.selected()), self.currentIndex().row()
        scrolled = self.verticalScrollBar().value()
        still_selected = [number for number, row in enumerate(rows) if row.key in keys]
        self._replacing = True
        self._rows.replace(rows)
        if rows:
            self.choose(still_selected[0] if still_selected else min(max(former, 0), len(rows) - 1))
            selection = QItemSelection()
            for number in still_selected:
                selection.select(self._rows.index(number), self._rows.index(number))
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        self._replacing = False

    def _selection_changed(self) -> None:
        if not self._replacing:
            self.chosen.emit()


class _RowModel(QAbstractListModel):
    rows: Sequence[ListRow] = ()

    def replace(self, rows: Sequence[ListRow]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def update(self, rows: Sequence[ListRow]) -> None:
        former, self.rows = self.rows, rows
        if former != rows:
            self.dataChanged.emit(self.index(0), self.index(len(rows) - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return row.title
        if role == Qt.ItemDataRole.AccessibleTextRole:
            return ", ".join(filter(None, (row.title, row.detail, row.aside)))
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tooltip(f"{row.title[:_LONGEST]}\n{row.detail[:_LONGEST]}")
        return None


class _RowDelegate(QStyledItemDelegate):
    def __init__(self, theme: Theme, view: QListView, rows: _RowModel) -> None:
        super().__init__(view)
        self._theme = theme
        self._rows = rows
        self._title, self._small = font(14, SEMIBOLD), font(12)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._rows.rows[index.row()], self._theme.colours
        whole: QRect = option.rect  # type: ignore[attr-defined, unused-ignore]
        painter.save()
        self._paint_background(painter, whole, option.state)  # type: ignore[attr-defined, unused-ignore]
        paint_badge(painter, QRect(whole.left() + 12, whole.top() + 9, _BADGE, _BADGE), row.title)
        line = QRect(whole.left() + 20 + _BADGE, whole.top() + 8, whole.width() - 32 - _BADGE, 20)
        _draw_text(painter, line.translated(0, 19), row.detail, self._small, getattr(colours, row.tone))
        if row.aside:
            width = min(QFontMetrics(self._small).horizontalAdvance(row.aside) + 2, line.width() // 2)
            aside = line.adjusted(line.width() - width, 0, 0, 0)
            _draw_text(painter, aside, row.aside, self._small, colours.muted)
            line.setRight(aside.left() - 12)
        _draw_text(painter, line, row.title, self._title, colours.text)
        painter.restore()

    def _paint_background(self, painter: QPainter, rect: QRect, state: QStyle.StateFlag) -> None:
        colours, flag = self._theme.colours, QStyle.StateFlag
        if not state & (flag.State_Selected | flag.State_MouseOver | flag.State_HasFocus):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setBrush(QColor(colours.selected if state & flag.State_Selected else colours.panel))
        painter.setPen(
            QPen(QColor(colours.accent), 1.5) if state & flag.State_HasFocus else Qt.PenStyle.NoPen
        )
        painter.drawRoundedRect(QRectF(rect).adjusted(1, 1, -1, -1), 8, 8)


def _draw_text(painter: QPainter, rect: QRect, text: str, typeface: QFont, colour: str) -> None:
    painter.setFont(typeface)
    painter.setPen(QColor(colour))
    words = painter.fontMetrics().elidedText(text[:_LONGEST], Qt.TextElideMode.ElideRight, rect.width())
    align = Qt.AlignmentFlag
    painter.drawText(rect, align.AlignLeft | align.AlignAbsolute | align.AlignVCenter, words)
