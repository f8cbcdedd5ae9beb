"""Shows one image, with zoom and panning."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from towpath.gui.theme.theme import Theme

ZOOM_STEP = 1.25
_MOST_ZOOM = 8.0
_STRIP = 3  # an image this many times taller than wide is fitted by its width, and scrolls
_KEY_STEP = 60


class Canvas(QAbstractScrollArea):
    zoomed = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.zoom = 1.0
        self._theme = theme
        self._pixmap: QPixmap | None = None
        self._reduced: QPixmap | None = None
        self._natural = QSize(1, 1)
        self._fitted = True  # the zoom follows the window's size
        self._dragged_from: QPoint | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        theme.changed.connect(self.viewport().update)

    def show_image(self, pixmap: QPixmap | None, natural: QSize) -> None:
        """Show another image, fitted to the window."""
        self._natural = natural
        self.show_frame(pixmap)
        self.fit()
        self.verticalScrollBar().setValue(0)

    def show_frame(self, pixmap: QPixmap | None) -> None:
        """Replace the pixels, and keep the zoom and the position."""
        self._pixmap, self._reduced = pixmap, None
        self.viewport().update()

    def fit(self) -> None:
        self.zoom_to(self._fitting_zoom())
        self._fitted = True

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        self.zoom_to(self.zoom * factor, around)

    def zoom_to(self, zoom: float, around: QPointF | None = None) -> None:
        """Zoom, and hold still the point `around`, or else the middle."""
        around = QRectF(self.viewport().rect()).center() if around is None else around
        held, before = around - self._area().topLeft(), self.zoom
        self.zoom, self._fitted = min(_MOST_ZOOM, max(self._whole_zoom(), zoom)), False
        self._set_ranges()
        grown = self.zoom / before
        self._scroll_to(QPointF(held.x() * grown - around.x(), held.y() * grown - around.y()).toPoint())
        self.viewport().update()
        self.zoomed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._fitted:
            self.zoom = self._fitting_zoom()
            self.zoomed.emit()
        self._set_ranges()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(self._theme.colours.panel))
            if self._pixmap:
                pixmap = self._for_painting(self._pixmap)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                area = self._area()
                shown = area.intersected(QRectF(self.viewport().rect()))
                across, down = pixmap.width() / area.width(), pixmap.height() / area.height()
                corner = shown.topLeft() - area.topLeft()
                part = QRectF(
                    corner.x() * across, corner.y() * down, shown.width() * across, shown.height() * down
                )
                painter.drawPixmap(shown, pixmap, part)

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position().toPoint() + self._scrolled()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged_from is not None:
            self._scroll_to(self._dragged_from - event.position().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._fitted:
            self.zoom_to(max(1, 2 * self.zoom), event.position())
        else:
            self.fit()

    def pan_sideways(self, steps: int) -> None:
        self._scroll_to(self._scrolled() + QPoint(steps * _KEY_STEP, 0))

    def _whole_zoom(self) -> float:
        room = self.maximumViewportSize().expandedTo(QSize(1, 1))
        return min(1.0, room.width() / self._natural.width(), room.height() / self._natural.height())

    def _fitting_zoom(self) -> float:
        if self._natural.height() < _STRIP * self._natural.width():
            return self._whole_zoom()
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        return min(1.0, max(1, room) / self._natural.width())

    def _size(self) -> QSize:
        return (QSizeF(self._natural) * self.zoom).toSize().expandedTo(QSize(1, 1))

    def _area(self) -> QRectF:
        spare = (self.viewport().size() - self._size()).expandedTo(QSize(0, 0))
        return QRectF(QPoint(spare.width() // 2, spare.height() // 2) - self._scrolled(), self._size())

    def _for_painting(self, pixmap: QPixmap) -> QPixmap:
        """QPainter skips pixels when it reduces an image, so a reduced copy is made with a better filter."""
        size = self._size() * self.devicePixelRatioF()
        if size.width() >= pixmap.width():
            return pixmap
        if self._reduced is None or self._reduced.size() != size:
            self._reduced = pixmap.scaled(
                size, Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
        return self._reduced

    def _set_ranges(self) -> None:
        size, room = self._size(), self.viewport().size()
        for bar, length, page in (
            (self.horizontalScrollBar(), size.width(), room.width()),
            (self.verticalScrollBar(), size.height(), room.height()),
        ):
            bar.setRange(0, max(0, length - page))
            bar.setPageStep(page)
            bar.setSingleStep(_KEY_STEP)
        can_pan = size.boundedTo(room) != size
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if can_pan else Qt.CursorShape.ArrowCursor)

    def _scrolled(self) -> QPoint:
        return QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def _scroll_to(self, corner: QPoint) -> None:
        self.horizontalScrollBar().setValue(corner.x())
        self.verticalScrollBar().setValue(corner.y())
