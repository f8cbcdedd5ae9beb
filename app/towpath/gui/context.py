"""The object through which every widget reaches the library and the theme, and runs its tasks."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from towpath.gui.theme.theme import Theme
from towpath.library.library import Library
from towpath.library.undo import Undo
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.preferences import Preferences
from towpath.model.status import Change
from towpath.model.translation import _

log = logging.getLogger(__name__)

T = TypeVar("T")

OPENABLE_SCHEMES = ("http", "https", "mailto")


class Context(QObject):
    told = Signal(str, object)  # a message for the user, and an Undo or None
    changed = Signal(Change)  # may come in bursts of thousands, which Reloader throttles
    preferences_changed = Signal()
    sync_wanted = Signal()
    view_wanted = Signal(object)  # a View that a dialog leads to
    restore_wanted = Signal(object)  # a backup's Path, or None to rebuild a damaged library

    def __init__(
        self, library: Library, theme: Theme, opener: Callable[[QUrl], bool] = QDesktopServices.openUrl
    ) -> None:
        super().__init__()
        self.library = library
        self.theme = theme
        self.opener = opener
        # Set once the first frame is painted. Work that the first frame does not need waits for it.
        self.launched = asyncio.Event()
        self.launched.set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._saving: set[asyncio.Task[Any]] = set()
        self._closed = False
        self._stop_listening = library.changes.listen(self._on_change)
        theme.choose(self.preferences.theme)

    @property
    def preferences(self) -> Preferences:
        return self.library.settings.preferences

    def run(self, work: Coroutine[Any, Any, T], owner: QObject | None = None) -> asyncio.Task[T]:
        """Start `work`, and tell the user if it fails. It ends at exit, or when `owner` is deleted."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        if self._closed:
            task.cancel()
        elif owner is not None:
            watch = owner.destroyed.connect(lambda: task.cancel())
            task.add_done_callback(lambda _task: QObject.disconnect(watch))
        return task

    def save(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Like `run`, for a short write of the user's own change: exit waits for it."""
        task = self.run(work)
        self._saving.add(task)
        return task

    async def saved(self) -> None:
        """Wait until everything given to `save` has been written."""
        while self._saving:
            await asyncio.wait(self._saving)

    def tell(self, text: str, undo: Undo | None = None) -> None:
        self.told.emit(text, undo)

    def open_url(self, url: str) -> None:
        """Open `url` in the system's browser or mail program."""
        parsed = QUrl(url)
        if not parsed.isValid() or parsed.scheme() not in OPENABLE_SCHEMES:
            self.tell(_("Towpath opens only web and mail links."))
        elif not self.opener(parsed):
            self.tell(
                _("No program would open that link. Choose a default browser in your system’s settings.")
            )

    async def close(self) -> None:
        if self._closed:
            return
        self._stop_listening()
        # Other tasks are cancelled first, because a refresh may be ahead of the saves in the write queue.
        for task in self._tasks - self._saving:
            task.cancel()
        await self.saved()
        self._closed = True
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)

    def _on_change(self, change: Change) -> None:
        if change is Change.PREFERENCES:
            self.theme.choose(self.preferences.theme)
            self.preferences_changed.emit()
        self.changed.emit(change)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._saving.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, TowpathError):
            # The banner shows these two errors. As messages, they would be repeated by every scroll.
            if error.kind not in (ErrorKind.UNWRITABLE, ErrorKind.DAMAGED):
                self.tell(str(error))
        elif error:
            log.error("Something in the window failed", exc_info=error)
            self.tell(_("Something went wrong inside Towpath. Please try that again."))
