"""Looking after the store: the day's backup and tidying, and waiting for a disk to take writes again."""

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
from towpath.store.search import rules

log = logging.getLogger(__name__)

SETTLING = timedelta(minutes=10)  # so that a run of changes makes one backup
TRIAL_SPACING = timedelta(seconds=10)


class Maintenance:
    def __init__(self, services: Services, backups: Backups, retention: Retention) -> None:
        self._services = services
        self._backups = backups
        self._retention = retention
        self._tidied: date | None = None

    async def tidy(self) -> None:
        self._tidied = self._services.clock.now().date()
        with suppress(TowpathError):  # it can wait for a day when the store takes writes
            await self._retention.apply()
            await self._services.db.write(rules.delete_expired, await clock_check.trusted_now(self._services))

    async def run_daily(self) -> None:
        """Changes drive it, and any check of a feed is one. An idle library has no timer running."""
        clock, wanted = self._services.clock, asyncio.Event()
        self._services.changes.listen(lambda _change: wanted.set() if self._backups.behind else None)
        while True:
            await self._backups.keep_up()
            if self._tidied != clock.now().date():
                await self.tidy()
            if self._services.db.write_error or not self._backups.behind:
                wanted.clear()
                await wanted.wait()
            await clock.sleep_until(clock.now() + SETTLING)

    async def see_out_faults(self, resume: Callable[[], None]) -> None:
        """No system says when a disk has room again, so while it has none, it is tried."""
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
                await clock.sleep_until(clock.now() + TRIAL_SPACING)
                with suppress(TowpathError):
                    await db.require_writable()
            changed.clear()
            resume()
