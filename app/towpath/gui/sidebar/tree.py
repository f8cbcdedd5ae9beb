"""A list of views in the sidebar, with drag and drop for feeds and folders."""

from collections import Counter
from typing import NamedTuple

from PySide6.QtCore import QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
)
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from towpath.gui.sidebar.delegate import KEY, ROW_HEIGHT, SidebarDelegate, chevron_rect
from towpath.gui.view_names import view_of
from towpath.model.stories import View
from towpath.model.translation import _

DRAGGED = "application/x-towpath-views"


class SidebarRow(NamedTuple):
    key: str  # of its view
    title: str
    parent: str | None = None


class Tree(QTreeWidget):
    river_wanted = Signal()  # Enter was pressed
    end_passed = Signal(int)  # an arrow key went past the first row (-1) or the last (1)
    menu_wanted = Signal(QPoint)
    dropped = Signal(list, object)  # the dragged views, and the view they were dropped on or None

    def __init__(self, name: str, delegate: SidebarDelegate) -> None:
        super().__init__()
        self.items: dict[str, QTreeWidgetItem] = {}
        self._rows: list[SidebarRow] = []
        self._delegate = delegate
        delegate.setParent(self)
        self.setItemDelegate(delegate)
        self.setAccessibleName(name)
        self.setHeaderLabel(_("Name"))
        self.setProperty("kind", "bare")
        self.setHeaderHidden(True)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(ROW_HEIGHT)

    def set_rows(self, rows: list[SidebarRow]) -> bool:
        """Show `rows`, in which parents come before their children. Returns whether anything changed."""
        if rows == self._rows:
            return False
        root, gone = self.invisibleRootItem(), set(self._rows) - set(rows)
        if any(self.items[row.key].childCount() for row in gone):
            self.items = {}
            self.clear()
        else:
            for row in gone:
                item = self.items.pop(row.key)
                (item.parent() or root).removeChild(item)
        positions: Counter[str | None] = Counter()
        for key, title, parent in rows:
            if key not in self.items:
                item = self.items[key] = QTreeWidgetItem([title])
                item.setData(0, KEY, key)
                (self.items[parent] if parent else root).insertChild(positions[parent], item)
            positions[parent] += 1
        self._rows = rows
        return True

    def selected_keys(self) -> list[str]:
        return [item.data(0, KEY) for item in self.selectedItems()]

    def view_at(self, point: QPoint) -> View | None:
        index = self.indexAt(point)
        return view_of(index.data(KEY)) if index.isValid() else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._delegate.focus_ring = True
        before = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.river_wanted.emit()
            return
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self.currentIndex() == before:
            event.accept()
            self.end_passed.emit(-1 if event.key() == Qt.Key.Key_Up else 1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._delegate.focus_ring = event.reason() != Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._delegate.focus_ring = False
        point = event.position().toPoint()
        index, view = self.indexAt(point), self.view_at(point)
        if (
            view
            and view.folder_id is not None
            and point.x() <= chevron_rect(self.visualRect(index), index).right() + 4
        ):
            self.setExpanded(index, not self.isExpanded(index))
        elif view:
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_wanted.emit(event.globalPos())
        else:
            self.menu_wanted.emit(self.viewport().mapToGlobal(self.visualRect(self.currentIndex()).center()))

    def dragged(self) -> QMimeData:
        data = QMimeData()
        data.setData(DRAGGED, " ".join(self.selected_keys()).encode())
        return data

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        # The library does the moving. QTreeWidget's own drag would also move the rows.
        drag = QDrag(self)
        drag.setMimeData(self.dragged())
        drag.setPixmap(self.viewport().grab(self.visualRect(self.currentIndex())))
        drag.exec(Qt.DropAction.MoveAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(DRAGGED))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges
        self._set_drop_target(self.view_at(event.position().toPoint()))
        event.accept()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        super().dragLeaveEvent(event)
        self._set_drop_target(None)

    def dropEvent(self, event: QDropEvent) -> None:
        self.stopAutoScroll()
        self.setState(QTreeWidget.State.NoState)
        self._set_drop_target(None)
        event.accept()
        keys = bytes(event.mimeData().data(DRAGGED).data()).decode().split()
        self.dropped.emit([view_of(key) for key in keys], self.view_at(event.position().toPoint()))

    def _set_drop_target(self, view: View | None) -> None:
        self._delegate.drop_target = view
        self.viewport().update()
