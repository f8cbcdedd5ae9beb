"""Bringing the window before the user, and knowing whether it is there."""

import os

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget


def is_in_front(window: QWidget) -> bool:
    """Also while one of its dialogs has the keyboard."""
    return window.isVisible() and not window.isMinimized() and QApplication.activeWindow() is not None


def bring_to_front(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    (QApplication.activeModalWidget() or window).activateWindow()


def permit_activation(token: str) -> None:
    """Wayland lets a window come to the front only with a token. Qt takes it from here, and uses it once."""
    os.putenv("XDG_ACTIVATION_TOKEN", token)
