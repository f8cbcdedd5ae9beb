"""Shows text from feeds and servers, which may be of any length and direction."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QSizePolicy

from towpath.formats.text_direction import reads_right_to_left
from towpath.gui.theme.fonts import REGULAR
from towpath.gui.widgets.basic import Label, Tone
from towpath.model.translation import _

LINE_HEIGHT = 1.42
LONGEST_NAME = 60


def inline(name: str) -> str:
    """Shorten a name for use in a sentence, and isolate it so that it cannot reorder the sentence."""
    short = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
    return _isolated(short)


def comma_separated(names: Sequence[str]) -> str:
    """Among right-to-left names each is isolated, or “C++” would be drawn as “++C”."""
    return ", ".join(map(_isolated, names) if any(map(reads_right_to_left, names)) else names)


def _isolated(name: str) -> str:
    return f"\N{FIRST STRONG ISOLATE}{name}\N{POP DIRECTIONAL ISOLATE}"


def no_keyring() -> str:
    return _("This computer has no keyring, so the password is kept only until you quit Towpath.")


class Paragraph(Label):
    """A label that also wraps inside a word too long for a line, such as a URL, which QLabel clips."""

    def __init__(self, text: str = "", *, tone: Tone = "text", size: int = 14, weight: int = REGULAR) -> None:
        super().__init__(text, tone=tone, size=size, weight=weight, wrap=True)
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._lay_out(width).lineCount() * self._line_height()

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(60, self._line_height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._lay_out(self.width()).draw(painter, QPointF())

    def _line_height(self) -> int:
        return round(self.font().pixelSize() * LINE_HEIGHT)

    def _lay_out(self, width: int) -> QTextLayout:
        option = QTextOption(self.alignment() | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout, step = QTextLayout(self.text(), self.font()), self._line_height()
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, line.lineNumber() * step + (step - line.height()) / 2))
        layout.endLayout()
        return layout
