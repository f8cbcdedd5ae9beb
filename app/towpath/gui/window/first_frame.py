"""Showing a new window so that its first frame already has stories in it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt

from towpath.gui.window.main_window import MainWindow

STORIES_SECONDS = 0.2  # on a slower disk, the window is painted without the stories
EXPOSE_SECONDS = 1.0


@asynccontextmanager
async def first_frame_painted(window: MainWindow, before_input: Callable[[], object]) -> AsyncIterator[None]:
    """Until the block ends, a key or a click calls `before_input`, in time to set up what handles it."""
    filled, watch = asyncio.Event(), _WindowWatch(window, before_input)
    window.river.filled.connect(lambda: filled.set(), Qt.ConnectionType.SingleShotConnection)
    await asyncio.sleep(0)  # starts the query, which then runs while the desktop places the window
    window.setUpdatesEnabled(False)
    window.show()
    window.windowHandle().installEventFilter(watch)
    await _wait(filled, STORIES_SECONDS)
    window.setUpdatesEnabled(True)
    if not window.windowHandle().isExposed():
        await _wait(watch.exposed, EXPOSE_SECONDS)
    QCoreApplication.sendPostedEvents(window, QEvent.Type.UpdateRequest)
    await asyncio.sleep(0)  # lets Qt flush the frame and handle any waiting input
    yield
    watch.deleteLater()


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()


class _WindowWatch(QObject):
    def __init__(self, parent: QObject, before_input: Callable[[], object]) -> None:
        super().__init__(parent)
        self._before_input = before_input
        self.exposed = asyncio.Event()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Expose:
            self.exposed.set()
        elif event.type() in (QEvent.Type.ShortcutOverride, QEvent.Type.MouseButtonPress):
            self._before_input()
        return False
