"""An inline status message, with an icon or a spinner."""

from PySide6.QtCore import QRect, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from towpath.gui.theme.icons import paint_icon
from towpath.gui.theme.theme import Theme
from towpath.gui.widgets import screen_reader
from towpath.gui.widgets.basic import Tone, set_tone
from towpath.gui.widgets.layouts import row
from towpath.gui.widgets.text import Paragraph

ICON = 16
_ICONS = {"good": "check", "warning": "warning", "danger": "warning"}


class Notice(QWidget):
    """A status message that is hidden while empty. Screen readers announce each change."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._label = Paragraph(size=13)
        self._tone: Tone = "muted"
        self._spin = QVariantAnimation(self)
        self._spin.setStartValue(0)
        self._spin.setEndValue(360)
        self._spin.setDuration(900)
        self._spin.setLoopCount(-1)
        self._spin.valueChanged.connect(self._repaint_spinner)
        self._line = row(self._label)
        self.setLayout(self._line)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tone: Tone = "muted", *, waiting: bool = False) -> None:
        changed, self._tone = text != self.text(), tone
        self._label.setText(text)
        set_tone(self._label, tone)
        self._line.setContentsMargins(ICON + 8 if waiting or tone in _ICONS else 0, 0, 0, 0)
        self.setVisible(bool(text))
        if waiting:
            self._spin.start()
        else:
            self._spin.stop()
        self.update()
        if text and changed:
            screen_reader.announce(self._label, text)

    def clear(self) -> None:
        self.say("")

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area = self._theme.colours, QRect(0, 1, ICON, ICON)
        with QPainter(self) as painter:
            if self._spin.state() == QVariantAnimation.State.Running:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(colours.accent), 2, c=Qt.PenCapStyle.RoundCap))
                painter.drawArc(
                    QRectF(area).adjusted(2, 2, -2, -2), -16 * self._spin.currentValue(), 16 * 270
                )
            elif self._tone in _ICONS:
                paint_icon(painter, area, _ICONS[self._tone], getattr(colours, self._tone))

    def _repaint_spinner(self) -> None:
        self.update(0, 0, ICON, ICON + 2)
