"""Plain text set in a few lines of fixed height, in any script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from PySide6 import QtGui
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from towpath.formats.text_direction import reads_right_to_left
from towpath.gui.theme.colours import Colours

# Enough to fill the lines of any card, so that a very long title costs no more than a long one.
MOST_CHARACTERS = 500

_BEFORE_ELLIPSIS = re.compile(r"[\s,;:.]+(?=…$)")


@dataclass(slots=True)
class Type:
    """A font and the height of its lines."""

    font: QFont
    leading: int
    metrics: QFontMetricsF = field(init=False)
    baseline: int = field(init=False)

    def __post_init__(self) -> None:
        self.metrics = QFontMetricsF(self.font)
        self.baseline = round((self.leading + self.metrics.capHeight()) / 2)

    def width(self, text: str) -> int:
        return int(self.metrics.horizontalAdvance(text)) + 1

    def elided(self, text: str, width: int) -> str:
        short = self.metrics.elidedText(text[:MOST_CHARACTERS], Qt.TextElideMode.ElideRight, width)
        return short if short == text else _BEFORE_ELLIPSIS.sub("", short)

    def count_lines(self, text: str, width: int, most: int) -> int:
        if not text or not most:
            return 0
        # Shaping is the cost of a page of cards, and most summaries are plainly too long to need it.
        if len(text) * self.font.pixelSize() * 0.35 > width * most:
            return most
        return len(self._breaks(text, width, most))

    def wrap(self, text: str, width: int, most: int) -> list[str]:
        """The last line ends in an ellipsis if there is more."""
        if not text or not most:
            return []
        text = text[:MOST_CHARACTERS]
        starts = [2 * start for start in self._breaks(text, width, most)]
        units = text.encode("utf-16-le", "replace")  # what Qt counts in
        ends = [*starts[1:], len(units)]
        lines = [units[a:b].decode("utf-16-le", "replace").strip() for a, b in zip(starts, ends, strict=True)]
        return [*lines[:-1], self.elided(lines[-1], width + 1)]

    def _breaks(self, text: str, width: int, most: int) -> list[int]:
        layout = QTextLayout(text, self.font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        starts: list[int] = []
        layout.beginLayout()
        while len(starts) < most and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            starts.append(line.textStart())
        layout.endLayout()
        return starts


class Lines:
    """Shaped once, painted many times. Right-to-left text stands against the right of `width`, if given."""

    def __init__(self, lines: list[str], type_: Type, width: int = 0) -> None:
        self.height = len(lines) * type_.leading
        self.width = 0
        self._lines = lines
        self._matches: list[tuple[int, int, int]] = []  # line, start and length, in Qt's units
        self._placed: list[tuple[QTextLayout, QPointF]] = []
        backwards = reads_right_to_left("".join(lines))
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        option.setTextDirection(
            Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight
        )
        for number, words in enumerate(lines):
            layout = QTextLayout(words or " ", type_.font)
            layout.setTextOption(option)
            layout.setCacheEnabled(True)
            layout.beginLayout()
            line = layout.createLine()
            layout.endLayout()
            used = line.naturalTextWidth()
            self.width = max(self.width, round(used))
            # By the baseline, because a fallback font for another script is often taller.
            top = number * type_.leading + type_.baseline - line.ascent()
            self._placed.append((layout, QPointF(width - used if backwards and width else 0, top)))

    def paint(self, painter: QPainter, x: int, y: int, colour: str, colours: Colours | None = None) -> None:
        """With `colours`, the matches are highlighted."""
        painter.setPen(QColor(colour))
        for number, (layout, offset) in enumerate(self._placed):
            selections = list(self._selections(number, colours)) if colours and self._matches else []
            layout.draw(painter, offset + QPointF(x, y), selections)

    def match(self, text: str, spans: Sequence[tuple[int, int]]) -> None:
        """Note where these spans of the `text` that the lines were made from have come to stand."""
        position = 0
        for number, line in enumerate(self._lines):
            words = line.removesuffix("…")
            if (start := text.find(words, position)) < 0:
                return
            position = start + len(words)
            for first, end in spans:
                if found := text[max(first, start) : min(end, position)]:
                    self._matches.append((number, _units(text[start:first]), _units(found)))

    def _selections(self, number: int, colours: Colours) -> Iterator[QTextLayout.FormatRange]:
        for line, start, length in self._matches:
            if line == number:
                selection = QTextLayout.FormatRange()
                look = QtGui.QTextCharFormat()  # slow to build, so not named until there is a search
                look.setBackground(QColor(colours.match))
                look.setForeground(QColor(colours.text))
                selection.start, selection.length = start, length  # type: ignore[attr-defined, unused-ignore]
                selection.format = look  # type: ignore[attr-defined, unused-ignore]
                yield selection


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
