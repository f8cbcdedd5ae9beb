"""Connections: a small pool for each origin, connected only to addresses that the guard has passed."""

import asyncio
import ssl
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from importlib import import_module
from itertools import islice
from typing import NamedTuple

import httpcore
import httpx

from towpath.net import failures
from towpath.net.guard import Resolver, forbidden, not_private
from towpath.net.trust import Trust

with suppress(ImportError):  # otherwise the first connection imports it, on the event loop
    import_module("anyio._backends._asyncio")

IDLE_POOLS = 32
MOST_ADDRESSES = 8
HEAD_START_SECONDS = 0.3


class Route(NamedTuple):
    scheme: str
    host: str
    port: int | None
    proxy: str | None
    allow_private: bool  # part of the key, so that a guarded request never rides an unguarded connection
    allow_public: bool


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    """Resolves once and connects to that very address, so a name cannot change between check and use."""

    def __init__(self, resolver: Resolver, route: Route) -> None:
        self._resolver = resolver
        self._allow_private = route.allow_private or route.proxy is not None
        self._allow_public = route.allow_public
        # One public peer is enough to clear this: the name is then a public server's to steer.
        self.only_private = True

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        found = await self._resolver(host, port)
        allowed = [each for each in found if (self._allow_private if each.private else self._allow_public)]
        if not allowed:
            raise forbidden(host) if self._allow_public else not_private(host)
        connect = partial(httpcore.AnyIOBackend().connect_tcp, timeout=timeout)
        attempts = [
            partial(connect, address.ip, address.port or port) for address in allowed[:MOST_ADDRESSES]
        ]
        index, stream = (0, await attempts[0]()) if len(attempts) == 1 else await _first_to_connect(attempts)
        self.only_private &= allowed[index].private
        return stream


async def _first_to_connect(
    attempts: Sequence[Callable[[], Coroutine[None, None, httpcore.AsyncNetworkStream]]],
) -> tuple[int, httpcore.AsyncNetworkStream]:
    """Each attempt gets a head start and then has company, as broken IPv6 swallows packets without a word."""
    started: list[asyncio.Task[httpcore.AsyncNetworkStream]] = []
    winner = None
    try:
        while winner is None:
            if more := len(started) < len(attempts):
                started.append(asyncio.create_task(attempts[len(started)]()))
            running = [task for task in started if not task.done()]
            if not running:
                # "No route" is true of the computer only if it is true of every address.
                raise min(
                    (error for task in started if (error := task.exception())), key=failures.is_no_route
                )
            await asyncio.wait(
                running, timeout=HEAD_START_SECONDS if more else None, return_when="FIRST_COMPLETED"
            )
            winner = next((task for task in started if task.done() and not task.exception()), None)
        return started.index(winner), winner.result()
    finally:
        for task in started:
            if task is not winner and not task.cancel() and not task.exception():
                await task.result().aclose()


class _Pool(httpx.AsyncHTTPTransport):
    def __init__(self, route: Route, tls: ssl.SSLContext, resolver: Resolver) -> None:
        super().__init__(verify=tls, http2=True, proxy=route.proxy)
        self.backend = _GuardedBackend(resolver, route)
        self._pool._network_backend = self.backend  # httpx has no argument for this

    def trust(self, tls: ssl.SSLContext) -> None:
        """For its connections from now on."""
        self._pool._ssl_context = tls


class Transport:
    def __init__(self, resolver: Resolver, tls: ssl.SSLContext | None) -> None:
        self._resolver = resolver
        self._tls = tls
        self._trust = Trust()
        self._pools: dict[Route, _Pool] = {}  # least recently used first
        self._busy: Counter[Route] = Counter()

    @asynccontextmanager
    async def exchange(
        self, route: Route, request: httpx.Request
    ) -> AsyncIterator[tuple[httpx.Response, bool]]:
        """The response, unread, and whether it came from a private address."""
        private = route.proxy is not None and await self._is_private_behind_proxy(route)
        if private and not route.allow_private:
            raise forbidden(route.host)
        tls = self._tls or await self._trust.context(needed=route.scheme == "https")
        pool = self._pools.pop(route) if route in self._pools else _Pool(route, tls, self._resolver)
        pool.trust(tls)
        self._pools[route] = pool
        self._busy[route] += 1
        try:
            response = await pool.handle_async_request(request)
            try:
                yield response, private if route.proxy else pool.backend.only_private
            finally:
                await response.aclose()
        finally:
            self._busy[route] -= 1
            if not self._busy[route]:
                del self._busy[route]
            await self.close_idle(keep=IDLE_POOLS)

    async def _is_private_behind_proxy(self, route: Route) -> bool:
        """The proxy makes the connection, so the best to be had is what the name means here."""
        assert route.proxy is not None
        if route.proxy.startswith("socks"):
            return False  # people choose SOCKS, Tor above all, to keep look-ups off the local network
        try:
            return any(address.private for address in await self._resolver(route.host, route.port or 0))
        except OSError:
            return False

    async def close_idle(self, keep: int = 0) -> None:
        idle = (route for route in self._pools if route not in self._busy)
        spare = list(islice(idle, max(0, len(self._pools) - len(self._busy) - keep)))
        for pool in [self._pools.pop(route) for route in spare]:
            await pool.aclose()
