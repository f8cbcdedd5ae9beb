"""Reading again when the library changes, without keeping pace with its bursts."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject

from towpath.gui.context import Context
from towpath.model.status import Change

REST_SECONDS = 0.15
LARGE_ROUND = 200  # feeds


class Reloader(QObject):
    """Runs `reload` at once after a change, never twice at a time, and always again after the last change.

    It lives as long as `owner`. In a large round of checks, it rests for `busy_rest` more.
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
        context.changed.connect(self._heard)

    def request(self) -> None:
        self._wanted = True
        if self._task is None or self._task.done():
            self._task = self._context.run(self._work(), self)

    def restart(self) -> None:
        """Like `request`, where what is being read is no longer wanted."""
        if self._task:
            self._task.cancel()
        self._task = None
        self.request()

    def _heard(self, change: Change) -> None:
        if change in self._changes:
            self.request()

    async def _work(self) -> None:
        while self._wanted:
            self._wanted = False
            await self._reload()
            busy = self._context.library.progress.total >= LARGE_ROUND
            await asyncio.sleep(self._rest + self._busy_rest * busy)
