import asyncio
from datetime import UTC, datetime, timedelta

from towpath.model.clock import TOLERANCE

START = datetime(2026, 6, 10, 12, 0, tzinfo=UTC)  # a Wednesday


class ManualClock:
    """Time stands still until a test moves it."""

    def __init__(self, now=START):
        self._now = now
        self._sleepers = {}

    def now(self):
        return self._now

    async def sleep_until(self, moment):
        if moment <= self._now:
            await asyncio.sleep(0)
            return
        woken = asyncio.get_running_loop().create_future()
        self._sleepers[woken] = moment
        try:
            await woken
        finally:
            del self._sleepers[woken]

    @property
    def alarms(self):
        """The moments that something is waiting for."""
        return sorted(moment for woken, moment in self._sleepers.items() if not woken.done())

    def advance(self, **span):
        self.set(self._now + timedelta(**span))

    def set(self, now):
        set_back, self._now = now < self._now - TOLERANCE, now
        for woken, moment in list(self._sleepers.items()):
            if (moment <= now or set_back) and not woken.done():
                woken.set_result(None)
