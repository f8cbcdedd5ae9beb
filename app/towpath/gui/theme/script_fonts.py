"""Chooses one font for all text in Arabic script.

Qt picks a fallback font letter by letter. If the first that it tries has Arabic letters but not those of
Urdu or Pashto, a word is set in two fonts, and letters from different fonts do not join.
"""

import re
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QRawFont

_ARABIC_SCRIPT = re.compile("[\u0600-\u06ff\u0750-\u077f\u08a0-\u08ff]")
# The basic letters, and those that Persian, Urdu, Pashto, Sindhi, Kurdish and Uyghur add.
_LETTERS = [
    *range(0x621, 0x63B),
    *range(0x641, 0x64B),
    *map(ord, "پچژکگیٹڈڑںھہۂۃےۓټځڅډړږښګڼۍېٺٻڀڄڙڪڳڕڵۆێەۇۈۋ"),
]
_PREFERRED = ("Noto Sans Arabic", "Noto Naskh Arabic", "Segoe UI", "Geeza Pro")
_WRITING_SYSTEM = QFontDatabase.WritingSystem.Arabic


def fallback_family(text: str) -> str:
    """Return the family to use for the letters that the text's own font lacks, or "" to leave it to Qt."""
    return _arabic_family() if _ARABIC_SCRIPT.search(text) else ""


def font_for(text: str, font: QFont) -> QFont:
    """Return `font`, or a copy of it with the fallback that the text needs."""
    if not (fallback := fallback_family(text)):
        return font
    made = QFont(font)
    made.setFamilies([font.family(), fallback])
    return made


@cache
def _arabic_family() -> str:
    installed = QFontDatabase.families(_WRITING_SYSTEM)
    return max([each for each in _PREFERRED if each in installed] or installed, key=_letters_in, default="")


def _letters_in(family: str) -> int:
    font = QRawFont.fromFont(QFont(family), _WRITING_SYSTEM)
    return sum(font.supportsCharacter(letter) for letter in _LETTERS)
