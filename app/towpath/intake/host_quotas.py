"""Keeps requests within their hosts' quotas, across restarts and between processes."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from towpath.formats.sites.hosts import known_quota, quota_host
from towpath.logic.polling.quotas import after_acceptance, after_refusal
from towpath.model.clock import TOLERANCE, Clock
from towpath.model.errors import TowpathError
from towpath.model.quotas import HostQuota
from towpath.model.stories import from_millis, to_millis
from towpath.net.headers import LONGEST_PAUSE, retry_after, stated_quota
from towpath.net.messages import Head
from towpath.net.rate_limits import HostPauses, host_of
from towpath.profile.locks import HostLocks
from towpath.store.db.database import Database
from towpath.store.feeds import host_pauses

# A host that states its quota counts as limited once this few requests are left.
FEW_LEFT = 10


class HostQuotas(HostPauses):
    """A limited host gets one request at a time, and each answer is stored before the next is sent."""

    def __init__(
        self, clock: Clock, db: Database, locks: Path, start: Callable[[Coroutine[Any, Any, None]], object]
    ) -> None:
        super().__init__(clock)
        self._db = db
        self._locks = HostLocks(locks)
        self._start = start
        self._quotas: dict[str, HostQuota] = {}

    def is_limited(self, host: str) -> bool:
        return host in self._quotas or known_quota(host) is not None

    def until(self, host: str) -> datetime | None:
        return super().until(quota_host(host))

    async def load(self, host: str | None = None) -> None:
        """Read what other processes have stored, about every host or about one."""
        self.merge(await self._db.read(host_pauses.quotas, self._clock.now(), host))

    def merge(self, quotas: dict[str, HostQuota]) -> None:
        """Take each stored quota, unless the one in memory lasts longer."""
        for name, stored in quotas.items():
            known = self._quota(name)
            if self._is_plausible(stored) and (known is None or known.until <= stored.until):
                self._remember(name, stored)

    def pause(self, host: str, until: datetime) -> None:
        host = quota_host(host)
        quota = self._quota(host) or HostQuota(until)
        self._remember(host, replace(quota, until=max(until, quota.until)))
        self._start(self._store(host))

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        host = quota_host(host)
        takes_lock = self.is_limited(host) and not self.until(host)
        async with self._locks.hold(host) if takes_lock else nullcontext():
            if takes_lock:
                await self.load(host)
            async with super().turn(host):
                yield

    async def record(self, head: Head) -> None:
        host, now = quota_host(host_of(head.url)), self._clock.now()
        known, stated = known_quota(host), stated_quota(head.headers, now)
        quota = self._quota(host) or HostQuota(now)
        if head.status == 429:
            self._remember(
                host, after_refusal(quota, now, retry_after(head, now) or (known and known.spacing))
            )
        elif head.status == 503 and (wait := retry_after(head, now)):
            self._remember(host, replace(quota, until=max(quota.until, now + wait)))
        elif head.is_redirect:
            return  # If a redirect could use up the host's turn, its target would never be reached.
        elif self.is_limited(host) or (stated and stated.remaining <= FEW_LEFT):
            waits = ([known.spacing] if known else []) + ([stated.wait] if stated else [])
            quota = after_acceptance(quota, now, max(waits, default=None))
            self._remember(host, quota)
            if quota.until <= now and timedelta(seconds=quota.since_refusal) > host_pauses.KEPT_FOR:
                del self._quotas[host]
        else:
            return
        await self._store(host)

    def _quota(self, host: str) -> HostQuota | None:
        quota = self._quotas.get(host)
        return quota if quota and self._is_plausible(quota) else None

    def _is_plausible(self, quota: HostQuota) -> bool:
        """Whether it was not worked out by a clock that ran fast."""
        return quota.until <= self._clock.now() + LONGEST_PAUSE + TOLERANCE

    def _remember(self, host: str, quota: HostQuota) -> None:
        # Rounded as the store rounds it, or the host's feeds would come due just before its pause ends.
        quota = self._quotas[host] = replace(quota, until=from_millis(to_millis(quota.until)))
        self.restore({host: quota.until})

    async def _store(self, host: str) -> None:
        with suppress(TowpathError):  # the quota still applies until this process ends
            await self._db.write(host_pauses.save, host, self._quotas.get(host), self._clock.now())
