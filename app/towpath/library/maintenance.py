"""Background upkeep: the daily backup and clean-up, and waiting for the disk to accept writes again."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from towpath.intake import clock_check
from towpath.intake.services import Services
from towpath.library.backups import Backups
from towpath.library.retention import Retention
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change
from towpath.store.imports import workspace
from towpath.store.search import rules

log = logging.getLogger(__name__)

BACKUP_DEBOUNCE = timedelta(minutes=10)  # so that a run of changes makes one backup
WRITE_RETRY = timedelta(seconds=10)


class Maintenance:
    def __init__(self, services: Services, backups: Backups, retention: Retention) -> None:
        self._services = services
        self._backups = backups
        self._retention = retention
        self._tidied: date | None = None

    async def tidy(self) -> None:
        self._tidied = self._services.clock.now().date()
        with suppress(OSError):
            await asyncio.to_thread(workspace.remove_abandoned, self._services.profile)
        with suppress(TowpathError):  # if the store is not writable, this waits until tomorrow
            await self._retention.apply()
            await self._services.db.write(rules.delete_expired, await clock_check.trusted_now(self._services))

    async def run_daily(self) -> None:
        """Back up and clean up after any change, such as a check. An idle library runs no timer."""
        clock, wanted = self._services.clock, asyncio.Event()
        self._services.changes.listen(lambda _change: wanted.set() if self._backups.behind else None)
        while True:
            await self._backups.ensure_daily()
            if self._tidied != clock.now().date():
                await self.tidy()
            if self._services.db.write_error or not self._backups.behind:
                wanted.clear()
                await wanted.wait()
            await clock.sleep_until(clock.now() + BACKUP_DEBOUNCE)

    async def retry_writes(self, resume: Callable[[], None]) -> None:
        """After a write error, retry until writing works and call `resume`. No event reports free space."""
        db, clock = self._services.db, self._services.clock
        changed = self._services.changes.watch(Change.STORE)
        while True:
            if db.write_error is None:
                await changed.wait()
            if db.write_error:
                log.warning("%s", db.write_error)
            while db.write_error:
                if db.write_error.kind is ErrorKind.DAMAGED:
                    return
                await clock.sleep_until(clock.now() + WRITE_RETRY)
                with suppress(TowpathError):
                    await db.require_writable()
            changed.clear()
            resume()
