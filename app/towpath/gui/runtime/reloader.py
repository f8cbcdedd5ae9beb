"""Reloading what a widget shows when the library changes, throttled."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject

from towpath.gui.context import Context
from towpath.model.status import Change

REST_SECONDS = 0.15
LARGE_REFRESH = 200  # feeds


class Reloader(QObject):
    """Runs `reload` at once after a change, never twice at a time, and always again after the last change.

    It waits `rest` seconds between reloads, and `busy_rest` more in a large refresh. It ends with `owner`.
    """

    def __init__(
        self,
        context: Context,
        owner: QObject,
        reload: Callable[[], Awaitable[None]],
        *changes: Change,
        rest: float = REST_SECONDS,
        busy_rest: float = 0,
    ) -> None:
        super().__init__(owner)
        self._context = context
        self._reload = reload
        self._changes = changes
        self._rest = rest
        self._busy_rest = busy_rest
        self._wanted = False
        self._task: asyncio.Task[None] | None = None
        context.changed.connect(self._on_change)

    def request(self) -> None:
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = self._context.run(self._work(), self)

    def restart(self) -> None:
        """Like `request`, but first cancel the reload that is running."""
        if self._task:
            self._task.cancel()
        self._task = None
        self.request()

    def _on_change(self, change: Change) -> None:
        if change in self._changes:
            self.request()

    async def _work(self) -> None:
        while self._wanted:
            self._wanted = False
            await self._reload()
            busy = self._context.library.progress.total >= LARGE_REFRESH
            await asyncio.sleep(self._rest + self._busy_rest * busy)
