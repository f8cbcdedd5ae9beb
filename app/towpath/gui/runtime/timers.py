"""Shorthands for creating a QTimer."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def once(owner: QObject, milliseconds: int, do: Callable[[], object]) -> QTimer:
    """A single-shot timer that is not yet started. Starting it again restarts it, as in a debounce."""
    timer = QTimer(owner)
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    timer.timeout.connect(do)
    return timer


def each_minute(owner: QObject, do: Callable[[], object]) -> QTimer:
    """A repeating timer for relative times such as "4 min". Run it only while they are on screen."""
    timer = once(owner, 60_000, do)
    timer.setSingleShot(False)
    return timer
