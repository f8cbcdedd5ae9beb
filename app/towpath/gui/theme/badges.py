"""A feed's badge: its site icon, or a coloured initial if it has none."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPixmap

from towpath.gui.theme.colours import BADGES, ON_BADGE
from towpath.gui.theme.fonts import BOLD, font


def initial(title: str) -> str:
    return next((letter.upper()[0] for letter in title.removeprefix("www.") if letter.isalnum()), "#")


def paint_badge(painter: QPainter, rect: QRect, title: str, icon: QPixmap | None = None) -> None:
    radius = rect.width() / 4
    if icon is not None:
        paint_rounded(painter, rect, icon, radius)
        return
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(BADGES[sum(map(ord, title)) % len(BADGES)]))
    painter.drawRoundedRect(rect, radius, radius)
    painter.setPen(QColor(ON_BADGE))
    painter.setFont(font(round(rect.height() * 0.62), BOLD))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, initial(title))
    painter.restore()


def paint_rounded(painter: QPainter, rect: QRect, image: QPixmap, radius: float) -> None:
    # Filling with a texture gives antialiased corners, which clipping does not.
    size = image.deviceIndependentSize()
    scale = rect.width() / size.width()
    outline = QPainterPath()
    outline.addRoundedRect(QRectF(QPointF(), size), radius / scale, radius / scale)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.translate(rect.topLeft())
    painter.scale(scale, rect.height() / size.height())
    painter.fillPath(outline, QBrush(image))
    painter.restore()
