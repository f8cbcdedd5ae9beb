"""Scrolling that eases to a stop."""

from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtWidgets import QScrollBar

MILLISECONDS = 160


class SmoothScroll(QVariantAnimation):
    """Scrolls by relative steps, because rows may be inserted above while the animation runs."""

    def __init__(self, bar: QScrollBar) -> None:
        super().__init__(bar)
        self._bar = bar
        self._distance = self._done = 0
        self.setDuration(MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.valueChanged.connect(self._step)

    @property
    def remaining(self) -> int:
        return self._distance - self._done

    def by(self, pixels: int) -> None:
        self.cancel()
        if pixels:
            self.setCurrentTime(0)
            self._distance = pixels
            self.start()

    def cancel(self) -> None:
        self.stop()
        self._distance = self._done = 0

    def _step(self, fraction: float) -> None:
        step = round(self._distance * fraction) - self._done
        self._done += step
        self._bar.setValue(self._bar.value() + step)
