"""Speaking through a screen reader."""

from PySide6 import QtGui  # PySide builds each class when it is first named, and these are slow
from PySide6.QtWidgets import QWidget


def alert(widget: QWidget) -> None:
    """Has its accessible name read out."""
    QtGui.QAccessible.updateAccessibility(QtGui.QAccessibleEvent(widget, QtGui.QAccessible.Event.Alert))


def announce(widget: QWidget, words: str) -> None:
    if QtGui.QAccessible.isActive():
        QtGui.QAccessible.updateAccessibility(QtGui.QAccessibleAnnouncementEvent(widget, words))
