"""Telling a feed that is down from a computer that is offline."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from towpath.intake.services import Services
from towpath.logic.polling.schedule import SHORTEST
from towpath.model.background import backoff
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.net.messages import Request
from towpath.net.rate_limits import host_of
from towpath.net.ssrf_guard import is_plainly_private
from towpath.store.feeds import schedule

# Each of these also happens with no network, or behind a captive portal.
_MAY_MEAN_OFFLINE = frozenset(
    {
        ErrorKind.OFFLINE,
        ErrorKind.NO_SUCH_HOST,
        ErrorKind.UNREACHABLE,
        ErrorKind.TIMED_OUT,
        ErrorKind.PROXY,
        ErrorKind.BAD_CERTIFICATE,
    }
)
_MAY_MEAN_CAPTIVE_PORTAL = (ErrorKind.WEB_PAGE, ErrorKind.FORBIDDEN_ADDRESS, ErrorKind.SERVER_ERROR)
FIRST_RETRY = timedelta(seconds=20)
PROBED_HOSTS = 3
PROBE_SECONDS = 8.0


def may_be_the_network(feed: Feed, error: TowpathError) -> bool:
    if error.kind is ErrorKind.OFFLINE:
        return True
    # A feed that is known to be broken is no reason to send requests to other servers.
    if feed.error_kind or feed.on_private_network or is_plainly_private(urlsplit(feed.url).hostname or ""):
        return False
    could_be_diverted = feed.fetched_at is not None and feed.url.startswith("http://")
    return error.kind in _MAY_MEAN_OFFLINE or (could_be_diverted and error.kind in _MAY_MEAN_CAPTIVE_PORTAL)


async def is_online(services: Services, since: float, failed_hosts: set[str]) -> bool | None:
    """Whether a public host has answered since event-loop time `since`, or does now. None if unknown."""
    client = services.client
    if client.last_public_answer > since:
        return True
    urls = await services.db.read(schedule.recently_reachable, 200)
    by_host = {host_of(url): url for url in urls if not client.pauses.until(host_of(url))}
    others = [url for host, url in by_host.items() if host not in failed_hosts]
    for url in others[:PROBED_HOSTS]:
        with suppress(TowpathError):
            await client.fetch(Request(url, method="HEAD", follow_redirects=False, seconds=PROBE_SECONDS))
        if client.last_public_answer > since:
            return True
    return False if others else None


def loop_time() -> float:
    return asyncio.get_running_loop().time()


class Outage:
    """The feeds that wait for the network. A few at a time are released, to test whether it is back."""

    def __init__(self, services: Services, on_release: Callable[[], None]) -> None:
        self.waiting: dict[int, str] = {}  # by feed id, its host; the longest waiting first
        self._services = services
        self._on_release = on_release
        self._since = 0.0
        self._wait = FIRST_RETRY
        self._releasing: asyncio.Task[None] | None = None

    def add(self, failed: list[tuple[Feed, TowpathError]]) -> None:
        self.waiting |= {feed.id: host_of(feed.url) for feed, _error in failed}
        self._since = loop_time()
        # A request that may have reached its server is retried with back-off.
        unsent = all(error.kind in (ErrorKind.OFFLINE, ErrorKind.NO_SUCH_HOST) for _feed, error in failed)
        self._wait = FIRST_RETRY if unsent else backoff(self._wait, SHORTEST, 1)
        if self._releasing is None or self._releasing.done():
            self._releasing = self._services.tasks.start(self._release_some())

    def end_if_answered(self) -> None:
        if self._services.client.last_public_answer > self._since:
            self.end()

    def end(self) -> None:
        self.waiting.clear()
        self._wait = FIRST_RETRY
        if self._releasing:
            self._releasing.cancel()
            self._releasing = None

    async def _release_some(self) -> None:
        clock = self._services.clock
        while self.waiting:
            await clock.sleep_until(clock.now() + self._wait)
            # Reversed, so that each host ends up with its longest-waiting feed.
            first_at = {host: feed_id for feed_id, host in reversed(self.waiting.items())}
            for host in list(dict.fromkeys(self.waiting.values()))[:PROBED_HOSTS]:
                del self.waiting[first_at[host]]
            self._on_release()
