"""Wrapping and painting plain text in a few lines of fixed height, in any script."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from PySide6 import QtGui
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption

from towpath.formats.text_direction import reads_right_to_left
from towpath.gui.theme.colours import Colours
from towpath.gui.theme.script_fonts import font_for

# Enough to fill the lines of any card, so that a very long title costs no more than a long one.
MOST_CHARACTERS = 500

_LINE_SEPARATOR = "\u2028"  # the only line break that QTextLayout obeys
_BEFORE_ELLIPSIS = re.compile(r"[\s,;:.]+(?=…$)")


@dataclass(slots=True)
class TextStyle:
    """A font and the height of its lines."""

    font: QFont
    leading: int
    metrics: QFontMetricsF = field(init=False)
    baseline: int = field(init=False)

    def __post_init__(self) -> None:
        self.metrics = QFontMetricsF(self.font)
        self.baseline = round((self.leading + self.metrics.capHeight()) / 2)

    def width(self, text: str) -> int:
        return int(self._metrics_for(text).horizontalAdvance(text)) + 1

    def elided(self, text: str, width: int) -> str:
        short = self._metrics_for(text).elidedText(text[:MOST_CHARACTERS], Qt.TextElideMode.ElideRight, width)
        return short if short == text else _BEFORE_ELLIPSIS.sub("", short)

    def count_lines(self, text: str, width: int, most: int) -> int:
        if not text or not most:
            return 0
        # Shaping text is most of a card's cost, so it is skipped when the text clearly fills every line.
        if len(text) * self.font.pixelSize() * 0.35 > width * most:
            return most
        return len(self._breaks(text, width, most))

    def wrap(self, text: str, width: int, most: int) -> list[str]:
        """The last line ends in an ellipsis if there is more."""
        if not text or not most:
            return []
        text = text[:MOST_CHARACTERS]
        starts = [2 * start for start in self._breaks(text, width, most)]
        units = text.encode("utf-16-le", "replace")  # Qt's offsets are in UTF-16 code units
        ends = [*starts[1:], len(units)]
        lines = [units[a:b].decode("utf-16-le", "replace").strip() for a, b in zip(starts, ends, strict=True)]
        return [*lines[:-1], self.elided(_first_line(lines[-1]), width + 1)]

    def _metrics_for(self, text: str) -> QFontMetricsF:
        font = font_for(text, self.font)
        return self.metrics if font is self.font else QFontMetricsF(font)

    def _breaks(self, text: str, width: int, most: int) -> list[int]:
        layout = QTextLayout(text.replace("\n", _LINE_SEPARATOR), font_for(text, self.font))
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
    """Lines that are shaped once. Right-to-left text is aligned to the right of `width`, if given."""

    def __init__(self, lines: list[str], text_style: TextStyle, width: int = 0) -> None:
        self.height = len(lines) * text_style.leading
        self.width = 0
        self._lines = lines
        self._matches: list[tuple[int, int, int]] = []  # line, start and length, in UTF-16 code units
        self._placed: list[tuple[QTextLayout, QPointF]] = []
        right_to_left = reads_right_to_left("".join(lines))
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        option.setTextDirection(
            Qt.LayoutDirection.RightToLeft if right_to_left else Qt.LayoutDirection.LeftToRight
        )
        for number, words in enumerate(lines):
            layout = QTextLayout(words or " ", font_for(words, text_style.font))
            layout.setTextOption(option)
            layout.setCacheEnabled(True)
            layout.beginLayout()
            line = layout.createLine()
            layout.endLayout()
            used = line.naturalTextWidth()
            self.width = max(self.width, round(used))
            # Lines are placed by their baseline, because a fallback font is often taller.
            top = number * text_style.leading + text_style.baseline - line.ascent()
            self._placed.append((layout, QPointF(width - used if right_to_left and width else 0, top)))

    def paint(self, painter: QPainter, x: int, y: int, colour: str, colours: Colours | None = None) -> None:
        """With `colours`, the matches are highlighted."""
        painter.setPen(QColor(colour))
        for number, (layout, offset) in enumerate(self._placed):
            selections = list(self._selections(number, colours)) if colours and self._matches else []
            layout.draw(painter, offset + QPointF(x, y), selections)

    def match(self, text: str, spans: Sequence[tuple[int, int]]) -> None:
        """Highlight `spans`, which are offsets into the `text` that these lines were wrapped from."""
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
                # PySide 6 builds a class when it is first named, so importing this one would slow the launch.
                look = QtGui.QTextCharFormat()
                look.setBackground(QColor(colours.match))
                look.setForeground(QColor(colours.text))
                selection.start, selection.length = start, length  # type: ignore[attr-defined, unused-ignore]
                selection.format = look  # type: ignore[attr-defined, unused-ignore]
                yield selection


def _first_line(text: str) -> str:
    line, _break, rest = text.partition("\n")
    return f"{line.rstrip('….')}…" if rest else line


def _units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
