"""The "You stopped here" line, with a link to any unseen stories on its older side."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from towpath.gui.context import Context
from towpath.gui.river.delegate import Stop
from towpath.gui.theme.fonts import SEMIBOLD, font
from towpath.gui.widgets import formatting
from towpath.gui.widgets.basic import button
from towpath.model.translation import _

GAP = 10  # between the words and the rule on each side


class StopLine(QWidget):
    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent)
        self.text = ""
        self._context = context
        self._stop: Stop | None = None
        self._words = QRect()  # the text and the link together
        self.setFont(font(12, SEMIBOLD))
        self.link = button("", kind="link")
        self.link.setParent(self)
        self.link.setFont(font(12, SEMIBOLD))
        self.link.setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # puts the arrow after the words
        self.link.hide()
        self.hide()

    def set_stop(self, stop: Stop | None) -> None:
        if stop != self._stop:
            self._stop = stop
            self.set_link("", "down")

    def set_link(self, text: str, icon: str) -> None:
        """An empty `text` removes the link."""
        self.link.setText(text)
        self.link.setVisible(bool(text))
        self._context.theme.set_icon(self.link, icon, "accent")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, words, y = self._context.theme.colours, self._words, self.height() // 2
        accent, length = QColor(colours.accent), max(0, words.x() - GAP)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.page))
            painter.fillRect(0, y, length, 1, accent)
            painter.fillRect(self.width() - length, y, length, 1, accent)
            painter.setPen(accent)
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft, self.text)

    def _arrange(self) -> None:
        if self._stop is None:
            return
        moment, now = self._stop.moment, self._context.library.clock.now()
        today = formatting.local_day(moment) == formatting.local_day(now)
        when = formatting.clock_time(moment) if today else formatting.date_and_time(moment, now)
        self.link.adjustSize()
        link_width = 0 if self.link.isHidden() else self.link.width()
        for text in (_("You stopped here · {time}").format(time=when), _("You stopped here")):
            self.text = f"{text}  ·" if link_width else text
            width = self.fontMetrics().horizontalAdvance(self.text) + link_width
            if width <= self.width():
                break
        self._words = QRect((self.width() - width) // 2, 0, width, self.height())
        self.link.move(self._words.right() + 1 - link_width, (self.height() - self.link.height()) // 2)
        self.setAccessibleName(text)
        self.update()
