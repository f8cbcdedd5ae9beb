"""The typefaces. They are bundled, so that the window looks the same on every system."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from towpath_resources import resource

FAMILY = "Inter"
SERIF_FAMILY = "PT Serif"
_SERIF_SCALE = 1.07  # its lower-case letters are smaller than Inter's
REGULAR, MEDIUM, SEMIBOLD, BOLD = 400, 500, 600, 700


@cache
def _load() -> None:
    for file in resource("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))


def font(pixels: int = 14, weight: int = REGULAR) -> QFont:
    _load()
    made = QFont(FAMILY)
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight(weight))
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


@cache
def _load_serif() -> None:
    for file in resource("fonts", "serif").glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(file))


def serif_font(pixels: int, weight: int = REGULAR) -> QFont:
    """Return the serif font that looks as large as `font(pixels)`."""
    _load_serif()
    made = font(round(pixels * _SERIF_SCALE), weight)
    made.setFamilies([SERIF_FAMILY])
    made.setStyleHint(QFont.StyleHint.Serif)
    return made
