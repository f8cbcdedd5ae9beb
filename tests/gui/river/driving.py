"""Looking at and pointing at the river's cards."""

from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QColor, QHelpEvent, QImage
from PySide6.QtWidgets import QApplication, QToolTip

from tests.support.waiting import eventually


async def bodies_loaded(ui):
    """Wait for the bodies on screen, in a layout that shows them."""
    await eventually(
        lambda: all(getattr(ui.rows[row].card, "body", True) for row in ui.cards.rows_on_screen())
    )


def painted(ui, row):
    image = ui.cards.viewport().grab(ui.cards.card_rect(row)).toImage()
    return image.convertToFormat(QImage.Format.Format_RGB32)


def pixels_of(colour, image, width=None):
    rgb = QColor(colour).rgb()
    return sum(
        image.pixel(x, y) == rgb
        for x in range(width or image.width())
        for y in range(min(110, image.height()))
    )


def click_on(ui, row, link):
    card, rect = ui.rows[row].card, ui.cards.card_rect(row)
    points = (QPoint(x, y) for y in range(0, rect.height(), 4) for x in range(0, rect.width(), 8))
    area = next(found[1] for found in map(card.link_at, points) if found and found[0] == link)
    ui.click(ui.cards.viewport(), rect.topLeft() + area.center())


def tooltip_at(ui, point):
    viewport = ui.cards.viewport()
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.Type.ToolTip, point, viewport.mapToGlobal(point)))
    return QToolTip.text()
