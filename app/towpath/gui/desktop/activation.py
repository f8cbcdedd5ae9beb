"""Bringing the window to the front, and asking whether it is there."""

import os

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget


def is_in_front(window: QWidget) -> bool:
    """Whether the window, or one of its dialogs, has the keyboard focus."""
    return window.isVisible() and not window.isMinimized() and QApplication.activeWindow() is not None


def bring_to_front(window: QWidget) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.show()
    window.raise_()
    (QApplication.activeModalWidget() or window).activateWindow()


def permit_activation(token: str) -> None:
    """Give Qt the single-use token without which Wayland refuses to activate a window."""
    os.putenv("XDG_ACTIVATION_TOKEN", token)
