"""Limits concurrent requests to each host, and honours the pauses that hosts ask for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from datetime import datetime
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from towpath.model.clock import Clock, is_pending
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.net.headers import LONGEST_PAUSE, pause_asked
from towpath.net.messages import Head

REQUESTS_OVERALL = 64
REQUESTS_PER_HOST = 2

Release = Callable[[], Awaitable[None]]

_priority = ContextVar("priority", default=False)


def origin_of(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise TowpathError(ErrorKind.BAD_URL, _("That is not an http or https address.")) from error
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower().removesuffix(usual_port)}"


def host_of(url: str) -> str:
    """Return the key for rate limits: the host name, with the port unless it is the default."""
    return origin_of(url).partition("://")[2]


def same_site(url: str, other: str) -> bool:
    """Whether `other` is on the origin of `url`, or is that origin's move from http to https."""
    return origin_of(other) in (origin_of(url), origin_of(url).replace("http://", "https://", 1))


@contextmanager
def priority() -> Iterator[None]:
    """Give the enclosed requests separate slots, so that hanging background requests cannot delay them."""
    token = _priority.set(True)
    try:
        yield
    finally:
        _priority.reset(token)


class HostLimiter:
    def __init__(self) -> None:
        self._overall = {urgent: asyncio.Semaphore(REQUESTS_OVERALL) for urgent in (False, True)}
        self._hosts: WeakValueDictionary[tuple[str, bool], asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def at(self, host: str) -> AsyncIterator[Release]:
        """Hold a slot of the host's and an overall one. Yield a function that releases the first early."""
        urgent = _priority.get()
        at_host = self._hosts.setdefault((host, urgent), asyncio.Semaphore(REQUESTS_PER_HOST))
        # The host's slot is taken first, so that a queue at one slow host holds none of the overall slots.
        async with AsyncExitStack() as host_slot:
            await host_slot.enter_async_context(at_host)
            async with self._overall[urgent]:
                yield host_slot.aclose


class HostPaused(TowpathError):
    """The host has asked for a pause. Unless `refused` says that it just answered 429, it was not asked."""

    def __init__(self, host: str, until: datetime, *, refused: bool = False) -> None:
        super().__init__(ErrorKind.RATE_LIMITED, _("{host} asked for a pause in requests.").format(host=host))
        self.until = until
        self.refused = refused


class HostPauses:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._until: dict[str, datetime] = {}
        self.on_pause: Callable[[str, datetime], None] = lambda host, until: None

    def restore(self, stored: dict[str, datetime]) -> None:
        for host, until in stored.items():
            if is_pending(until, self._clock.now(), LONGEST_PAUSE):
                self._until[host] = max(until, self.until(host) or until)

    def pause(self, host: str, until: datetime) -> None:
        self.restore({host: until})
        self.on_pause(host, self.until(host) or until)

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        """Enclose one request to the host. Raises HostPaused if it may not be sent."""
        if until := self.until(host):
            raise HostPaused(host, until)
        yield

    async def record(self, head: Head) -> None:
        """Take note of what a response says about further requests to its host."""
        now = self._clock.now()
        if wait := pause_asked(head, now):
            self.pause(host_of(head.url), now + wait)

    def until(self, host: str) -> datetime | None:
        until = self._until.get(host)
        return until if until and is_pending(until, self._clock.now(), LONGEST_PAUSE) else None
