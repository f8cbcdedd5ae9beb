"""The application's icon, in the forms that each system wants."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from towpath_resources import resource

DRAWING = resource("icons", "towpath.svg")
SIZES = (16, 24, 32, 48, 64, 128, 256)


def render(size: int, margin: float = 0.0) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    edge = size * margin
    with QPainter(image) as painter:
        QSvgRenderer(str(DRAWING)).render(painter, QRectF(edge, edge, size - 2 * edge, size - 2 * edge))
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))


def write_ico(file: Path) -> Path:
    *smaller, largest = map(render, SIZES)
    largest.save(file, sizes=[(size, size) for size in SIZES], append_images=smaller)
    return file


def write_icns(file: Path) -> Path:
    render(1024, margin=0.1).save(file)  # icons in the Dock keep this much room round them
    return file
