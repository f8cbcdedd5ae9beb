"""Telling a feed that is down from a computer that is offline."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from towpath.intake.services import Services
from towpath.logic.polling.schedule import SHORTEST
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.net.messages import Request
from towpath.net.rate_limits import host_of
from towpath.net.ssrf_guard import is_plainly_private
from towpath.store.feeds import schedule

# Each of these also happens with no network, or behind a hotel's sign-in page.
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
_AT_A_SIGN_IN_PAGE = (ErrorKind.WEB_PAGE, ErrorKind.FORBIDDEN_ADDRESS, ErrorKind.SERVER_ERROR)
FIRST_RETRY = timedelta(seconds=20)
WITNESSES = 3
WITNESS_SECONDS = 8.0


def may_be_the_network(feed: Feed, error: TowpathError) -> bool:
    if error.kind is ErrorKind.OFFLINE:
        return True
    # A feed that is known to be broken is no reason to trouble other servers.
    if feed.trouble or feed.private or is_plainly_private(urlsplit(feed.url).hostname or ""):
        return False
    could_be_diverted = feed.fetched_at is not None and feed.url.startswith("http://")
    return error.kind in _MAY_MEAN_OFFLINE or (could_be_diverted and error.kind in _AT_A_SIGN_IN_PAGE)


async def is_online(services: Services, since: float, doubted_hosts: set[str]) -> bool | None:
    """Whether a public server has answered since that event-loop time, or does now. None: none to ask."""
    client = services.client
    if client.last_public_answer > since:
        return True
    urls = await services.db.read(schedule.recently_reachable, 200)
    witnesses = {host_of(url): url for url in urls if not client.pauses.until(host_of(url))}
    others = [url for host, url in witnesses.items() if host not in doubted_hosts]
    for url in others[:WITNESSES]:
        with suppress(TowpathError):
            await client.fetch(Request(url, method="HEAD", follow_redirects=False, seconds=WITNESS_SECONDS))
        if client.last_public_answer > since:
            return True
    return False if others else None


def loop_time() -> float:
    return asyncio.get_running_loop().time()


class Outage:
    """The feeds that wait for the network. A few at a time go ahead to see whether it is back."""

    def __init__(self, services: Services, on_release: Callable[[], None]) -> None:
        self.waiting: dict[int, str] = {}  # by feed id, its host; the longest waiting first
        self._services = services
        self._on_release = on_release
        self._since = 0.0
        self._wait = FIRST_RETRY
        self._scouting: asyncio.Task[None] | None = None

    def add(self, failed: list[tuple[Feed, TowpathError]]) -> None:
        self.waiting |= {feed.id: host_of(feed.url) for feed, _error in failed}
        self._since = loop_time()
        # A request that may have reached its server is not repeated at this pace for long.
        unsent = all(error.kind in (ErrorKind.OFFLINE, ErrorKind.NO_SUCH_HOST) for _feed, error in failed)
        self._wait = FIRST_RETRY if unsent else min(2 * self._wait, SHORTEST)
        if self._scouting is None or self._scouting.done():
            self._scouting = self._services.tasks.start(self._scout())

    def end_if_answered(self) -> None:
        if self._services.client.last_public_answer > self._since:
            self.end()

    def end(self) -> None:
        self.waiting.clear()
        self._wait = FIRST_RETRY
        if self._scouting:
            self._scouting.cancel()
            self._scouting = None

    async def _scout(self) -> None:
        clock = self._services.clock
        while self.waiting:
            await clock.sleep_until(clock.now() + self._wait)
            hosts = list(dict.fromkeys(self.waiting.values()))[:WITNESSES]
            for feed_id in [
                next(each for each in self.waiting if self.waiting[each] == host) for host in hosts
            ]:
                del self.waiting[feed_id]
            self._on_release()
