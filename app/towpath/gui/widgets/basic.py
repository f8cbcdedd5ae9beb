"""Labels and buttons that show a feed's text literally, never as markup or a mnemonic."""

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QToolButton, QWidget

from towpath.gui.theme.fonts import REGULAR, font
from towpath.gui.theme.theme import Theme

Tone = Literal["text", "muted", "accent", "good", "warning", "danger"]
ButtonKind = Literal["plain", "primary", "danger", "link", "quiet", "pill", "quiet-pill"]


def plain_tooltip(text: str) -> str:
    """Escape text for a tooltip, where Qt would otherwise guess whether it is markup."""
    if not text:
        return ""
    wrapping = "pre-wrap" if len(text) > 60 else "pre"
    return f'<p style="white-space: {wrapping}">{html.escape(text)}</p>'


def no_mnemonic(text: str) -> str:
    """Escape text for a menu item, button, tick box or tab, where "&" and tab are special."""
    return text.replace("&", "&&").replace("\t", " ")


def set_tone(widget: QWidget, tone: Tone) -> None:
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        # Once a style sheet has been applied, it does not notice a changed property by itself.
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


class Label(QLabel):
    """A label that never interprets its text as markup."""

    def __init__(
        self,
        text: str = "",
        *,
        tone: Tone = "text",
        size: int = 14,
        weight: int = REGULAR,
        wrap: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("tone", tone)
        self.setFont(font(size, weight))
        self.setWordWrap(wrap)
        self.setText(text)


class ElidedLabel(Label):
    """One line that ends in an ellipsis when there is no room for it."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        words = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.AlignmentFlag.AlignAbsolute, words)


def button(text: str, clicked: Callable[[], object] | None = None, kind: ButtonKind = "plain") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("kind", kind)
    made.setAutoDefault(False)
    # A click does not take the focus, so the keys go on working where they were.
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if kind in ("link", "quiet", "pill", "quiet-pill"):
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def icon_button(
    theme: Theme, icon: str, name: str, clicked: Callable[[], object] | None = None
) -> QToolButton:
    made = QToolButton()
    made.setAccessibleName(name)
    made.setToolTip(plain_tooltip(name))
    made.setIconSize(QSize(20, 20))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    theme.set_icon(made, icon)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def frame(kind: Literal["rule", "divide", "card", "panel"]) -> QFrame:
    made = QFrame()
    made.setProperty("kind", kind)
    return made
