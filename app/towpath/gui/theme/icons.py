"""Renders the bundled SVG icons in any colour."""

from functools import lru_cache

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap, QPixmapCache
from PySide6.QtSvg import QSvgRenderer

from towpath_resources import resource


@lru_cache(maxsize=256)
def _svg(name: str, colour: str) -> bytes:
    return resource("icons", f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())


def icon_pixmap(name: str, colour: str, size: int, ratio: float = 1.0) -> QPixmap:
    return _rendered(QSvgRenderer(_svg(name, colour)), size, ratio)


def tinted_icon(name: str, colour: str, sizes: tuple[int, ...] = (16, 20, 32, 40, 60)) -> QIcon:
    icon, renderer = QIcon(), QSvgRenderer(_svg(name, colour))
    for size in sizes:
        icon.addPixmap(_rendered(renderer, size, 1.0))
    return icon


def _rendered(renderer: QSvgRenderer, size: int, ratio: float) -> QPixmap:
    pixmap = QPixmap(round(size * ratio), round(size * ratio))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        renderer.render(painter)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


def paint_icon(painter: QPainter, rect: QRect, name: str, colour: str) -> None:
    ratio = painter.device().devicePixelRatioF()
    key, pixmap = f"icon {name} {colour} {rect.width()} {ratio}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = icon_pixmap(name, colour, rect.width(), ratio)
        QPixmapCache.insert(key, pixmap)
    painter.drawPixmap(rect.topLeft(), pixmap)
