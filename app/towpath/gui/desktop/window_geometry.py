"""Saving and restoring the window's size, position and panes."""

from base64 import b64decode, b64encode

from PySide6.QtCore import QByteArray, QEvent, QObject

from towpath.gui.runtime.timers import once
from towpath.gui.window.main_window import MainWindow

SAVE_AFTER_MILLISECONDS = 1000
_MOVES = (QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.WindowStateChange)


class WindowGeometry(QObject):
    """Create this before the window is first shown."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._settings = window.context.library.settings
        if saved := self._settings.remembered("placement"):
            # Qt moves the window onto a screen that still exists, and shrinks it to fit.
            window.restoreGeometry(b64decode(saved["geometry"]))
            window.panes.restore(*saved["panes"])
        self._when_hidden = QByteArray()
        self._after_hiding = once(self, 0, self._keep_position)
        self._saver = once(self, SAVE_AFTER_MILLISECONDS, self.save)
        window.installEventFilter(self)
        window.panes.arranged.connect(self._save_soon)
        window.panes.splitterMoved.connect(self._save_soon)
        window.closed.connect(self.save)

    def save(self) -> None:
        self._saver.stop()
        geometry = b64encode(self._window.saveGeometry().data()).decode()
        placement = {"geometry": geometry, "panes": list(self._window.panes.proportions)}
        if self._window.isVisible() and placement != self._settings.remembered("placement"):
            self._window.context.save(self._settings.remember("placement", placement))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _MOVES:
            self._save_soon()
        elif event.type() == QEvent.Type.Hide and not event.spontaneous():
            self._when_hidden = self._window.saveGeometry()
            self._after_hiding.start()
        return False

    def _keep_position(self) -> None:
        # A window manager places a window that returns from the tray like a new one, unless it was given a
        # position while it was hidden. The Show event is too late for that.
        if not self._window.isVisible():
            self._window.restoreGeometry(self._when_hidden)

    def _save_soon(self) -> None:
        self._saver.start()
