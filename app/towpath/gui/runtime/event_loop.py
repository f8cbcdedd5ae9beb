"""asyncio on Qt's event loop, in turns short enough to paint between.

qasync gives each callback a Qt timer of its own. Qt runs all that are due before it paints or reads a key,
and wakes for those that have been cancelled.
"""

import heapq
from asyncio import Handle, TimerHandle
from collections import deque
from collections.abc import Callable
from contextvars import Context
from math import ceil
from typing import Any

import qasync
from PySide6.QtCore import QCoreApplication, Qt

from towpath.gui.runtime.timers import once

TURN_SECONDS = 0.003
_LONGEST_ALARM_SECONDS = 86_400  # Qt counts milliseconds in 32 bits


class EventLoop(qasync.QEventLoop):  # type: ignore[misc]
    def __init__(self, app: QCoreApplication) -> None:
        self._soon: deque[Handle] = deque()
        self._later: list[TimerHandle] = []  # a heap
        self._next_turn = once(app, 0, self._take_turn)
        self._alarm = once(app, 0, self._release_due)
        self._alarm.setTimerType(Qt.TimerType.PreciseTimer)
        self._turn_coming = False
        super().__init__(app)

    def call_soon(
        self, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> Handle:
        handle = Handle(callback, args, self, context)
        self._soon.append(handle)
        self._ask_for_turn()
        return handle

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> TimerHandle:
        handle = TimerHandle(self.time() + delay, callback, args, self, context)
        heapq.heappush(self._later, handle)
        if self._later[0] is handle:
            self._set_alarm()
        return handle

    def close(self) -> None:
        super().close()
        self._next_turn.stop()
        self._alarm.stop()

    def _ask_for_turn(self) -> None:
        if not self._turn_coming and not self.is_closed():
            self._turn_coming = True
            self._next_turn.start()

    def _take_turn(self) -> None:
        self._turn_coming, deadline = False, self.time() + TURN_SECONDS
        if len(self._soon) > 1:
            self._ask_for_turn()  # beforehand, as a callback may open a menu, which runs a loop of its own
        for _ in range(len(self._soon)):
            if self._soon and not (handle := self._soon.popleft()).cancelled():
                handle._run()
            if self.time() > deadline:  # only afterwards: no other turn is coming for a lone callback
                break

    def _release_due(self) -> None:
        now = self.time()
        while self._later and (self._later[0].when() <= now or self._later[0].cancelled()):
            self._soon.append(heapq.heappop(self._later))
            self._ask_for_turn()
        self._set_alarm()

    def _set_alarm(self) -> None:
        if self._later and not self.is_closed():
            seconds = min(max(0, self._later[0].when() - self.time()), _LONGEST_ALARM_SECONDS)
            self._alarm.start(ceil(seconds * 1000))
