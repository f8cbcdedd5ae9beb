"""Paints the part of a wide image that lies left of the viewport, which starts where the text does."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QTextEdit, QWidget

from towpath.gui.article import painting
from towpath.gui.article.document import ArticleDocument


class LeftMargin(QWidget):
    def __init__(self, view: QTextEdit) -> None:
        super().__init__(view)
        self._view = view
        self.setMouseTracking(True)
        self.lower()
        view.viewport().installEventFilter(self)
        view.verticalScrollBar().valueChanged.connect(lambda: self.update())

    def eventFilter(self, viewport: QObject, event: QEvent) -> bool:
        if isinstance(viewport, QWidget):
            if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
                self.setGeometry(0, viewport.y(), viewport.x(), viewport.height())
            elif event.type() == QEvent.Type.Paint:
                self.update()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        document, top = self._view.document(), self._view.verticalScrollBar().value()
        if isinstance(document, ArticleDocument) and document.placed:
            with QPainter(self) as painter:
                painter.translate(self.width() - self._view.horizontalScrollBar().value(), -top)
                painting.paint_images(painter, document, document.image_slots, top, top + self.height())
