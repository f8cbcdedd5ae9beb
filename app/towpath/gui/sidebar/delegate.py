"""Paints a row of the sidebar.

A row's state comes from the tree. Reading `option.state` makes PySide 6 build QStyle, which slows the launch.
"""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPen
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from towpath.gui.catalogue import Catalogue
from towpath.gui.context import Context
from towpath.gui.image_loader import ImageLoader
from towpath.gui.river.model import Index
from towpath.gui.theme.badges import paint_badge
from towpath.gui.theme.fonts import MEDIUM, REGULAR, SEMIBOLD, font
from towpath.gui.theme.icons import paint_icon
from towpath.gui.view_names import view_of
from towpath.gui.widgets import formatting
from towpath.model.feeds import Feed, Folder
from towpath.model.stories import View

KEY = Qt.ItemDataRole.UserRole
ROW_HEIGHT = 32
MARGIN = 10
INDENT = 14
HEART = 12
DEEPEST_INDENT = 5

_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute


def chevron_rect(row: QRect, index: Index) -> QRect:
    return QRect(_start(row, index) - 3, row.center().y() - 6, 14, 14)


def _start(row: QRect, index: Index) -> int:
    depth = 0
    while (index := index.parent()).isValid():
        depth += 1
    return row.x() + 2 * MARGIN + INDENT * min(depth, DEEPEST_INDENT)


class SidebarDelegate(QStyledItemDelegate):
    def __init__(self, context: Context, images: ImageLoader, catalogue: Catalogue) -> None:
        super().__init__()
        self.drop_target: View | None = None
        self.focus_ring = False
        self._context = context
        self._images = images
        self._catalogue = catalogue

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row: QRect = option.rect  # type: ignore[attr-defined, unused-ignore]
        tree = self.parent()
        assert isinstance(tree, QTreeView)
        colours, view = self._context.theme.colours, view_of(index.data(KEY))
        subject = self._catalogue.subject(view)
        selected = tree.selectionModel().isSelected(index)
        quiet = colours.on_accent if selected else colours.muted
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(row, QColor(colours.panel))
        hovered = tree.underMouse() and row.contains(tree.viewport().mapFromGlobal(QCursor.pos()))
        ring = self.focus_ring and tree.hasFocus() and tree.currentIndex() == index
        self._paint_background(
            painter, row, view, colours.accent if selected else colours.hover if hovered else None, ring
        )

        left, right, middle = _start(row, index), row.right() - 2 * MARGIN, row.center().y() + 1
        if isinstance(subject, Feed):
            icon = self._images.icon(subject.id, 16, painter.device().devicePixelRatioF())
            paint_badge(painter, QRect(left, middle - 8, 16, 16), subject.title, icon)
            left += 23
        elif subject:
            chevron = "chevron-down" if tree.isExpanded(index) else "chevron-right"
            paint_icon(painter, chevron_rect(row, index), chevron, quiet)
            left += 14

        if unseen := self._catalogue.unseen(view):
            if self._context.preferences.show_counts:
                painter.setFont(font(12, MEDIUM))
                painter.setPen(QColor(quiet))
                width = painter.fontMetrics().horizontalAdvance(formatting.capped_count(unseen)) + 1
                painter.drawText(
                    QRect(right - width + 2, row.y(), width, row.height()),
                    _LEFT,
                    formatting.capped_count(unseen),
                )
                right -= width + 6
            elif subject or view.favourites:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.on_accent if selected else colours.accent))
                painter.drawEllipse(QRectF(right - 6, middle - 3.5, 7, 7))
                right -= 13
        follows = subject.follows if isinstance(subject, Folder) else None
        if (isinstance(subject, Feed) and subject.error_kind) or (follows and follows.error):
            tone = colours.on_accent if selected else colours.warning
            paint_icon(painter, QRect(right - 10, middle - 7, 14, 14), "warning", tone)
            right -= 16
        elif follows:
            paint_icon(painter, QRect(right - 10, middle - 7, 14, 14), "link", quiet)
            right -= 16

        favourite, apart = bool(subject and subject.favourite), subject and subject.effective.apart
        right -= (HEART + 5) * favourite
        painter.setFont(font(14, SEMIBOLD if selected else REGULAR))
        painter.setPen(QColor(quiet if selected or apart else colours.text))
        title = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, right - left)
        painter.drawText(QRect(left, row.y(), right - left + 2, row.height()), _LEFT, title)
        if favourite:
            after = left + painter.fontMetrics().horizontalAdvance(title) + 5
            paint_icon(painter, QRect(after, middle - HEART // 2, HEART, HEART), "heart-filled", quiet)
        painter.restore()

    def _paint_background(
        self, painter: QPainter, row: QRect, view: View, fill: str | None, ring: bool
    ) -> None:
        colours = self._context.theme.colours
        shape = QRectF(row).adjusted(MARGIN, 1, -MARGIN, -1)
        painter.setPen(Qt.PenStyle.NoPen)
        if fill:
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(shape, 6, 6)
        targeted = view.folder_id is not None and view.folder_id == self._catalogue.folder_id_of(
            self.drop_target
        )
        if targeted or ring:
            painter.setPen(QPen(QColor(colours.accent if targeted else colours.text), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(shape, 6, 6)
