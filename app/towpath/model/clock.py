"""The time, passed in so that tests can move it."""

import asyncio
from datetime import UTC, datetime, timedelta
from typing import Protocol

# The event loop's timers stop while a laptop sleeps, so a long wait reads the wall clock this often.
WAKE_NOTICE_SECONDS = 10.0
# Smaller corrections of the clock are routine, and are waited out.
TOLERANCE = timedelta(hours=1)


class Clock(Protocol):
    def now(self) -> datetime:
        """The present, in UTC."""

    async def sleep_until(self, moment: datetime) -> None:
        """Ends early if the clock is set back, since `moment` was worked out from the wrong time."""


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    async def sleep_until(self, moment: datetime) -> None:
        earliest = self.now() - TOLERANCE
        while earliest <= (now := self.now()) < moment:  # noqa: ASYNC110
            await asyncio.sleep(min((moment - now).total_seconds(), WAKE_NOTICE_SECONDS))


def is_pending(until: datetime, now: datetime, longest: timedelta) -> bool:
    """Whether `until` is ahead. More than `longest` ahead, it came from a fast clock and is ignored."""
    return now < until <= now + longest + TOLERANCE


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
