"""The menus' titles, which are all that a first frame shows of them."""

from gettext import gettext as _

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu


def empty_menus(window: QMainWindow) -> dict[str, QMenu]:
    titles = {
        "file": _("&File"),
        "edit": _("&Edit"),
        "view": _("&View"),
        "go": _("&Go"),
        "story": _("&Story"),
        "feeds": _("Fee&ds"),
        "help": _("&Help"),
    }
    return {name: _add_menu(window, title) for name, title in titles.items()}


def _add_menu(window: QMainWindow, title: str) -> QMenu:
    """Alt and the marked letter open it, though the bar shows no underline."""
    bar = window.menuBar()
    menu = bar.addMenu(title.replace("&", ""))
    opener = QShortcut(QKeySequence.mnemonic(title), window)
    opener.activated.connect(lambda: bar.setActiveAction(menu.menuAction()))
    return menu
