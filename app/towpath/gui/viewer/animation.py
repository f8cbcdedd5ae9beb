"""Plays decoded frames in a loop."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QPixmap

from towpath.formats.images.pixels import Frame
from towpath.gui.image_loader import as_pixmap


class Animation(QObject):
    advanced = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pixmap: QPixmap | None = None  # the current frame, while it plays
        self._frames: Sequence[Frame] = ()
        self._next = 0
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._advance)

    def play(self, frames: Sequence[Frame]) -> None:
        self._frames, self._next = frames, 0
        self._advance()

    def stop(self) -> None:
        self._timer.stop()
        self._frames, self.pixmap = (), None
        self.advanced.emit()

    def _advance(self) -> None:
        frame = self._frames[self._next]
        self._next = (self._next + 1) % len(self._frames)
        self.pixmap = as_pixmap(frame.pixels, 1)
        self._timer.start(min(frame.milliseconds, 3_600_000))
        self.advanced.emit()
