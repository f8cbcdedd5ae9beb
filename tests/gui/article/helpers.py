"""Finding things in the article by their text or colour, and using its menus."""

from PIL import Image, ImageChops
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu


def paragraphs(count, first=0):
    return "".join(f"<p>Part {n}. {'The bridge turns again. ' * 9}</p>" for n in range(first, first + count))


def point_of(pane, words):
    """Where `words` are, in the viewport."""
    cursor = pane.view.document().find(words)
    assert not cursor.isNull(), words
    cursor.setPosition(cursor.selectionStart() + len(words) // 2)
    return pane.view.cursorRect(cursor).center()


def scroll_to(pane, words, below_top=10):
    bar = pane.view.verticalScrollBar()
    pane.view.document().size()
    bar.setValue(bar.value() + point_of(pane, words).y() - below_top)


def is_on_screen(pane, words):
    return pane.view.viewport().rect().contains(point_of(pane, words))


def area_in_colour(pane, colour):
    """The part of the pane that is painted in `colour`, or None."""
    shot = pane.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    image = Image.frombytes("RGB", (shot.width(), shot.height()), bytes(shot.constBits()), "raw", "RGBX")
    red, green, blue = ImageChops.difference(image, Image.new("RGB", image.size, colour)).split()
    box = (
        ImageChops.lighter(ImageChops.lighter(red, green), blue)
        .point(lambda level: 255 * (level == 0))
        .getbbox()
    )
    return box and QRect(box[0], box[1], box[2] - box[0], box[3] - box[1])


def items(menu):
    return [action.text() for action in menu.actions() if not action.isSeparator()]


def open_menu():
    (menu,) = (each for each in QApplication.allWidgets() if isinstance(each, QMenu) and each.isVisible())
    return menu


def choose(menu, text):
    next(action for action in menu.actions() if action.text() == text).trigger()
    menu.close()
