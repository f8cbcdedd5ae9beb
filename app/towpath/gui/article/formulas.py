"""Puts typeset formulas into a QTextDocument, in the size and colour of the text around them.

A formula is its readable text, made invisible, and then an object that draws it. The text serves copying,
finding and screen readers.
"""

from functools import lru_cache

from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QPainter,
    QPyTextObject,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgRenderer

from towpath.formats.formulas.formula import Drawing, Formula

_OBJECT = "\ufffc"
_FORMULA = QTextFormat.ObjectTypes.UserObject.value + 1
_INDEX = QTextFormat.Property.UserProperty.value + 1
_SCALE = 1.14  # STIX's letters are smaller than those of the text's face


def insert_formula(cursor: QTextCursor, text: str, formula: Formula, text_format: QTextCharFormat) -> None:
    """Insert a formula. Until it is typeset its text shows, and takes the same positions in the document."""
    if formula.display and not cursor.block().text():
        paragraph = cursor.blockFormat()
        paragraph.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        cursor.setBlockFormat(paragraph)
    document = cursor.document()
    painter = document.findChild(_FormulaPainter) or _FormulaPainter(document)
    object_format = QTextCharFormat(text_format)
    object_format.setObjectType(_FORMULA)
    object_format.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
    object_format.setFontUnderline(False)
    object_format.setProperty(_INDEX, len(painter.drawings))
    painter.drawings.append(formula.drawing)
    cursor.insertText(text, _invisible(text_format) if formula.drawing else text_format)
    cursor.insertText(_OBJECT, object_format)


def _invisible(text_format: QTextCharFormat) -> QTextCharFormat:
    made = QTextCharFormat(text_format)
    made.setProperty(QTextFormat.Property.FontPixelSize, 1)
    made.setFontLetterSpacing(2)  # per cent of each letter's width; Qt takes 0 for "not set"
    made.setFontUnderline(False)
    made.setForeground(QColor("transparent"))
    return made


class _FormulaPainter(QPyTextObject):
    """Qt centres an object on half the x-height, so a formula gets as much room above that as below."""

    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.drawings: list[Drawing | None] = []
        document.documentLayout().registerHandler(_FORMULA, self)

    def intrinsicSize(self, document: QTextDocument, position: int, text_format: QTextFormat) -> QSizeF:
        if (drawing := self.drawings[text_format.intProperty(_INDEX)]) is None:
            return QSizeF(0, 0)
        em, middle = _em(drawing, document, position, text_format), _middle(text_format)
        return QSizeF(
            drawing.width * em, 2 * max(drawing.ascent * em - middle, drawing.descent * em + middle)
        )

    def drawObject(
        self,
        painter: QPainter,
        area: QRectF | QRect,
        document: QTextDocument,
        position: int,
        text_format: QTextFormat,
    ) -> None:
        if drawing := self.drawings[text_format.intProperty(_INDEX)]:
            em, baseline = area.width() / drawing.width, round(area.center().y() + _middle(text_format))
            height = (drawing.ascent + drawing.descent) * em
            painter.save()
            _renderer(drawing.svg, text_format.foreground().color().name()).render(
                painter, QRectF(area.left(), baseline - drawing.ascent * em, area.width(), height)
            )
            painter.restore()


def _middle(text_format: QTextFormat) -> float:
    """Return how far the middle of an object is above the baseline."""
    return QFontMetrics(text_format.toCharFormat().font()).xHeight() / 4


def _em(drawing: Drawing, document: QTextDocument, position: int, text_format: QTextFormat) -> float:
    """Return the formula's size in pixels: the text's, or less if it would be wider than the column."""
    em = text_format.toCharFormat().font().pixelSize() * _SCALE
    frame, paragraph = document.rootFrame().frameFormat(), document.findBlock(position).blockFormat()
    margins = frame.leftMargin() + frame.rightMargin() + paragraph.leftMargin() + paragraph.rightMargin()
    room = document.textWidth() - margins - 4
    return min(em, room / drawing.width) if room > 0 else em


@lru_cache(maxsize=200)
def _renderer(svg: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(svg.replace("currentColor", colour).encode())
