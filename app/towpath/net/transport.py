"""Connections: a small pool for each origin, connected only to addresses that the guard has passed."""

import ssl
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple

import httpcore
import httpx
import truststore

from towpath.net.guard import Address, Resolver, forbidden, not_private

IDLE_POOLS = 32
# An address that swallows packets, as broken IPv6 does, gets this long before the next is tried.
ADDRESS_SECONDS = 3.0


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
        for address in allowed[:-1]:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await self._connect(address, port, ADDRESS_SECONDS)
        return await self._connect(allowed[-1], port, timeout)

    async def _connect(
        self, address: Address, port: int, seconds: float | None
    ) -> httpcore.AsyncNetworkStream:
        stream = await httpcore.AnyIOBackend().connect_tcp(address.ip, address.port or port, seconds)
        self.only_private &= address.private
        return stream


class _Pool(httpx.AsyncHTTPTransport):
    def __init__(self, route: Route, tls: ssl.SSLContext, resolver: Resolver) -> None:
        super().__init__(verify=tls, http2=True, proxy=route.proxy)
        self.backend = _GuardedBackend(resolver, route)
        self._pool._network_backend = self.backend  # httpx has no argument for this


class Transport:
    def __init__(self, resolver: Resolver, tls: ssl.SSLContext | None) -> None:
        self._resolver = resolver
        self._tls = tls or truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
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
        pool = self._pools.pop(route) if route in self._pools else _Pool(route, self._tls, self._resolver)
        self._pools[route] = pool
        self._busy[route] += 1
        try:
            response = await pool.handle_async_request(request)
            try:
                yield response, private if route.proxy else pool.backend.only_private
            finally:
                await response.aclose()
        finally:
            self._busy -= Counter([route])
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
        idle = [route for route in self._pools if not self._busy[route]]
        for pool in [self._pools.pop(route) for route in idle[: max(0, len(idle) - keep)]]:
            await pool.aclose()
