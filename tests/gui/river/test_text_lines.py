import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QImage, QPainter

from towpath.gui.river.text_lines import Lines, TextStyle
from towpath.gui.theme.fonts import font

URDU = "پڑھنے کے بہت بڑے ٹھیکے"


def painted(style):
    image = QImage(300, 24, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        Lines(style.wrap(URDU, 300, 1), style).paint(painter, 0, 0, "black")
    return image


async def test_urdu_is_measured_and_painted_in_one_font(qapp):
    if "Noto Sans Arabic" not in QFontDatabase.families():
        pytest.skip("needs the Noto fonts")
    arabic = font(16)
    arabic.setFamilies([arabic.family(), "Noto Sans Arabic"])
    ours, wanted = TextStyle(font(16), 24), TextStyle(arabic, 24)
    assert ours.width(URDU) == wanted.width(URDU)
    assert painted(ours) == painted(wanted)
