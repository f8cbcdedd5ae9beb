"""The line icons of resources/icons, in any colour."""

from functools import lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer

from towpath_resources import resource


@lru_cache(maxsize=256)
def _drawing(name: str, colour: str) -> bytes:
    return resource("icons", f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())


def icon_pixmap(name: str, colour: str, size: int, ratio: float = 1.0) -> QPixmap:
    return _rendered(QSvgRenderer(_drawing(name, colour)), size, ratio)


def tinted_icon(name: str, colour: str, sizes: tuple[int, ...] = (16, 20, 32, 40, 60)) -> QIcon:
    icon, drawing = QIcon(), QSvgRenderer(_drawing(name, colour))
    for size in sizes:
        icon.addPixmap(_rendered(drawing, size, 1.0))
    return icon


def _rendered(drawing: QSvgRenderer, size: int, ratio: float) -> QPixmap:
    pixmap = QPixmap(round(size * ratio), round(size * ratio))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        drawing.render(painter)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def paint_icon(painter: QPainter, rect: QRect, name: str, colour: str) -> None:
    ratio, key = painter.device().devicePixelRatioF(), f"icon {name} {colour} {rect.width()}"
    pixmap = QPixmap()
    if not QPixmapCache.find(f"{key} {ratio}", pixmap):
        pixmap = icon_pixmap(name, colour, rect.width(), ratio)
        QPixmapCache.insert(f"{key} {ratio}", pixmap)
    painter.drawPixmap(rect.topLeft(), pixmap)
