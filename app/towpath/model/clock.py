"""The time, passed in so that tests can move it."""

import asyncio
from datetime import UTC, datetime
from typing import Protocol

from towpath.model.alarm import ring_at

# The event loop's timers stand still while a laptop sleeps. A long wait is left to the system if it can be,
# and any other looks at the wall clock now and then.
LONG_SECONDS = 60.0
WAKE_NOTICE_SECONDS = 10.0


class Clock(Protocol):
    def now(self) -> datetime:
        """The present, in UTC."""

    async def sleep_until(self, moment: datetime) -> None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    async def sleep_until(self, moment: datetime) -> None:
        while (left := (moment - self.now()).total_seconds()) > 0:
            if not (left > LONG_SECONDS and await ring_at(moment)):
                await asyncio.sleep(min(left, WAKE_NOTICE_SECONDS))


async def wait_for_event(clock: Clock, event: asyncio.Event, until: datetime | None) -> None:
    """Return when `event` is set or `until` has come, whichever is first."""
    waits: list[asyncio.Task[object]] = [asyncio.create_task(event.wait())]
    if until is not None:
        waits.append(asyncio.create_task(clock.sleep_until(until)))
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
