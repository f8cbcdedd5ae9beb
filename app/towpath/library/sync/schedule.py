"""When a long-running process syncs by itself."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from towpath.intake.services import Services
from towpath.model.background import LONGEST_RETRY, backoff, repeat
from towpath.model.clock import is_pending
from towpath.model.status import Change, SyncState, SyncStatus

INTERVAL = timedelta(minutes=5)
AFTER_MARK = timedelta(seconds=10)
SHORTEST_GAP = timedelta(seconds=30)  # scrolling marks stories all the time, and each sync lists every id
FIRST_RETRY = timedelta(minutes=1)

_WAITING_FOR_USER = (SyncState.OFF, SyncState.NEW, SyncState.SIGNED_OUT)


class Schedule:
    def __init__(
        self,
        services: Services,
        status: Callable[[], Awaitable[SyncStatus]],
        sync: Callable[[], Awaitable[bool]],
    ) -> None:
        self._services = services
        self._clock = services.clock
        self._status = status
        self._sync = sync
        self._wake = asyncio.Event()
        self._wanted_at: datetime | None = self._clock.now()
        self._tried_at: datetime | None = None
        self._failures = 0

    def soon(self) -> None:
        """Sync now, even while backing off, but no sooner than SHORTEST_GAP after the last attempt."""
        self._want(self._clock.now())

    async def run_forever(self) -> None:
        self._services.changes.listen(self._on_change)
        await repeat(self._sync_if_due, self._clock, self._wake, retry=FIRST_RETRY)

    def _on_change(self, change: Change) -> None:
        if change is Change.SYNC:
            self._wake.set()
        elif change in (Change.SEEN, Change.STARS) and not self._failures:
            self._want(self._clock.now() + AFTER_MARK)

    def _want(self, moment: datetime) -> None:
        if self._wanted_at is None or moment < self._wanted_at:
            self._wanted_at = moment
            self._wake.set()

    async def _sync_if_due(self) -> datetime | None:
        status = await self._status()
        if status.state in _WAITING_FOR_USER:
            return None
        if self._tried_at and status.synced_at and status.synced_at > self._tried_at:
            self._failures = 0  # the user or another process has synced since
        due = self._due(status)
        if is_pending(due, self._clock.now(), LONGEST_RETRY):
            return due
        self._wanted_at = None
        self._failures = 0 if await self._sync() else self._failures + 1
        self._tried_at = self._clock.now()
        return self._tried_at

    def _due(self, status: SyncStatus) -> datetime:
        if self._tried_at is None:
            return self._clock.now()
        if self._failures:
            due = self._tried_at + backoff(FIRST_RETRY, LONGEST_RETRY, self._failures - 1)
        else:
            # Counted from any process's last sync, so that two processes do not double the traffic.
            due = max(self._tried_at, status.synced_at or self._tried_at) + INTERVAL
        return max(min(due, self._wanted_at or due), self._tried_at + SHORTEST_GAP)
