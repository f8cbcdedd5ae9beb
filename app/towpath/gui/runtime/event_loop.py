"""asyncio on Qt's event loop, running callbacks in batches that are short enough to paint between.

qasync 0.28 gives each callback its own Qt timer. Qt then runs every due timer before it paints or reads a
key, and still wakes for cancelled callbacks. This subclass replaces that scheduling. It relies on qasync
sending every callback through `call_soon` or `call_later`, and on asyncio's private `Handle._run`, so
qasync's version is capped and the tests check both.
"""

import heapq
import os
from asyncio import Handle, TimerHandle
from collections import deque
from collections.abc import Callable
from contextvars import Context
from math import ceil
from typing import Any

from PySide6.QtCore import QCoreApplication, Qt

from towpath.gui.runtime.timers import once

# qasync 0.28 uses the binding that QT_API names, and without it the one that is already imported. The user
# has set the variable for other programs, which may be started from here, so it is put back.
_users_binding = os.environ.pop("QT_API", None)
import qasync  # noqa: E402

if _users_binding is not None:
    os.environ["QT_API"] = _users_binding

BATCH_SECONDS = 0.003
_LONGEST_TIMER_SECONDS = 86_400  # Qt counts milliseconds in 32 bits


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    def __init__(self, app: QCoreApplication) -> None:
        self._soon: deque[Handle] = deque()
        self._later: list[TimerHandle] = []  # a heap
        self._batch_timer = once(app, 0, self._run_batch)
        self._delay_timer = once(app, 0, self._release_due)
        self._delay_timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._batch_scheduled = False
        super().__init__(app)

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Handle:
        handle = Handle(callback, args, self, context)
        self._soon.append(handle)
        self._schedule_batch()
        return handle

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> TimerHandle:
        handle = TimerHandle(self.time() + delay, callback, args, self, context)
        heapq.heappush(self._later, handle)
        if self._later[0] is handle:
            self._restart_delay_timer()
        return handle

    def close(self) -> None:
        super().close()
        self._batch_timer.stop()
        self._delay_timer.stop()

    def _schedule_batch(self) -> None:
        if not self._batch_scheduled and not self.is_closed():
            self._batch_scheduled = True
            self._batch_timer.start()

    def _run_batch(self) -> None:
        self._batch_scheduled, deadline = False, self.time() + BATCH_SECONDS
        if len(self._soon) > 1:
            # This comes first because a callback may block in a nested event loop, such as a menu's.
            self._schedule_batch()
        for _ in range(len(self._soon)):
            if self._soon and not (handle := self._soon.popleft()).cancelled():
                handle._run()
            # One callback always runs, because no further batch is scheduled for a queue of one.
            if self.time() > deadline:
                break

    def _release_due(self) -> None:
        now = self.time()
        while self._later and (self._later[0].when() <= now or self._later[0].cancelled()):
            self._soon.append(heapq.heappop(self._later))
            self._schedule_batch()
        self._restart_delay_timer()

    def _restart_delay_timer(self) -> None:
        if self._later and not self.is_closed():
            seconds = min(max(0, self._later[0].when() - self.time()), _LONGEST_TIMER_SECONDS)
            self._delay_timer.start(ceil(seconds * 1000))
