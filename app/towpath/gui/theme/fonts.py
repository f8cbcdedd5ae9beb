"""The typeface. It is bundled, so that the window looks the same on every system."""

from functools import cache

from PySide6.QtGui import QFont, QFontDatabase

from towpath_resources import resource

FAMILY = "Inter"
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
