"""From a new window to its first frame, which has the stories in it."""

import asyncio
from contextlib import suppress

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

from towpath.gui.window.main_window import MainWindow

STORIES_SECONDS = 0.2  # with a slow disk, the window is painted without them
PATIENCE_SECONDS = 1.0

_INPUT = (
    QEvent.Type.ShortcutOverride,  # comes before each key is looked up among the shortcuts
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.TouchBegin,
)


async def paint_first_frame(window: MainWindow) -> None:
    filled, watch = asyncio.Event(), _Watch(window)
    window.river.filled.connect(lambda: filled.set(), Qt.ConnectionType.SingleShotConnection)
    await asyncio.sleep(0)  # the store starts reading, and goes on while the desktop places the window
    window.setUpdatesEnabled(False)
    window.show()
    window.windowHandle().installEventFilter(watch)
    await _wait(filled, STORIES_SECONDS)
    window.setUpdatesEnabled(True)
    if not window.windowHandle().isExposed():
        await _wait(watch.exposed, PATIENCE_SECONDS)
    QCoreApplication.sendPostedEvents(window, QEvent.Type.UpdateRequest)
    await asyncio.sleep(0)  # the frame goes out, and any input comes in
    watch.deleteLater()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class _Watch(QObject):
    """A key or a click that comes early finds its command there."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.exposed = asyncio.Event()
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            self._window.add_commands()
        elif event.type() == QEvent.Type.Expose:
            self.exposed.set()
        return False
