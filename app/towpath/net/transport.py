"""A small connection pool for each origin, which connects only to addresses that the SSRF guard allows."""

import asyncio
import ssl
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from itertools import islice, zip_longest
from math import inf
from typing import NamedTuple

import anyio
import httpcore
import httpx
import truststore

from towpath.net import connection_errors
from towpath.net.ssrf_guard import Address, Resolver, blocked, forbidden, is_blocked, not_private
from towpath.net.threaded_handshakes import ThreadedHandshakes
from towpath.net.tls import SystemTls

# This imports anyio's backend. Otherwise the first connection would, and stall the event loop.
anyio.get_available_backends()

IDLE_POOLS = 32
POOL_CONNECTIONS = 100
IDLE_CONNECTIONS = 20  # in each pool
KEEP_ALIVE_SECONDS = 5.0
MAX_ADDRESSES = 8
HEAD_START_SECONDS = 0.3
# Enough for the system to try four times. A host that is switched off would otherwise hold its slot for as
# long as a slow server may be silent.
CONNECT_SECONDS = 10.0


class Route(NamedTuple):
    scheme: str
    host: str
    port: int | None
    proxy: str | None
    allow_private: bool  # in the pool's key, so that a guarded request never reuses an unguarded connection
    allow_public: bool

    @property
    def uses_tls(self) -> bool:
        return self.scheme == "https" or (self.proxy or "").startswith("https:")


# A pool keeps its TLS context for life, so certificates that have been read again need a new pool.
_PoolKey = tuple[Route, ssl.SSLContext | None]


class _GuardedBackend(httpcore.AsyncNetworkBackend):
    """Resolves once and connects to the checked address, which defeats DNS rebinding."""

    def __init__(self, resolver: Resolver, route: Route, tls: ssl.SSLContext | None) -> None:
        self._resolver = resolver
        self._system_verifies = isinstance(tls, truststore.SSLContext)
        self._allow_private = route.allow_private or route.proxy is not None
        self._allow_public = route.allow_public
        self._peers: set[Address] = set()

    @property
    def only_private(self) -> bool:
        """Whether it has connected, and only to private addresses."""
        return bool(self._peers) and all(peer.on_private_network for peer in self._peers)

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        found = await self._resolver(host, port)
        if is_blocked(host, found):
            raise blocked(host)
        allowed = _interleaved(
            [
                each
                for each in found
                if (self._allow_private if each.on_private_network else self._allow_public)
            ]
        )
        if not allowed:
            raise forbidden(host) if self._allow_public else not_private(host)
        connect = partial(httpcore.AnyIOBackend().connect_tcp, timeout=min(timeout or inf, CONNECT_SECONDS))
        attempts = [partial(connect, address.ip, address.port or port) for address in allowed[:MAX_ADDRESSES]]
        index, stream = (0, await attempts[0]()) if len(attempts) == 1 else await _first_to_connect(attempts)
        self._peers.add(allowed[index])
        return ThreadedHandshakes(stream) if self._system_verifies else stream


def _interleaved(addresses: list[Address]) -> list[Address]:
    """Alternate IPv6 and IPv4, starting with the resolver's first choice (RFC 8305, section 4)."""
    families: dict[bool, list[Address]] = {}
    for address in addresses:
        families.setdefault(":" in address.ip, []).append(address)
    return [address for pair in zip_longest(*families.values()) for address in pair if address]


async def _first_to_connect(
    attempts: Sequence[Callable[[], Coroutine[None, None, httpcore.AsyncNetworkStream]]],
) -> tuple[int, httpcore.AsyncNetworkStream]:
    """Happy Eyeballs (RFC 8305): start overlapping attempts, because broken IPv6 hangs without failing."""
    started: list[asyncio.Task[httpcore.AsyncNetworkStream]] = []
    winner = None
    try:
        while winner is None:
            if more := len(started) < len(attempts):
                started.append(asyncio.create_task(attempts[len(started)]()))
            running = [task for task in started if not task.done()]
            if not running:
                # Report "no route", which means offline, only if every address failed that way.
                raise min(
                    (error for task in started if (error := task.exception())),
                    key=connection_errors.is_no_route,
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


class _Body(httpx.AsyncByteStream):
    def __init__(self, response: httpcore.Response) -> None:
        self._response = response

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._response.aiter_stream()

    async def aclose(self) -> None:
        await self._response.aclose()


class _Pool(httpx.AsyncBaseTransport):
    """Replaces httpx 0.29's transport, which takes no network backend. Raises httpcore's exceptions."""

    def __init__(self, route: Route, tls: ssl.SSLContext | None, resolver: Resolver) -> None:
        self.backend = _GuardedBackend(resolver, route, tls)
        self._connections = httpcore.AsyncConnectionPool(
            network_backend=self.backend,
            ssl_context=tls,
            proxy=_proxy(route.proxy, tls) if route.proxy else None,
            max_connections=POOL_CONNECTIONS,
            max_keepalive_connections=IDLE_CONNECTIONS,
            keepalive_expiry=KEEP_ALIVE_SECONDS,
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        response = await self._connections.handle_async_request(
            httpcore.Request(
                request.method,
                httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path),
                headers=request.headers.raw,
                content=request.content,
                extensions=request.extensions,
            )
        )
        return httpx.Response(response.status, headers=response.headers, stream=_Body(response))

    async def aclose(self) -> None:
        await self._connections.aclose()


def _proxy(address: str, tls: ssl.SSLContext | None) -> httpcore.Proxy:
    proxy = httpx.Proxy(address)
    return httpcore.Proxy(
        str(proxy.url), auth=proxy.raw_auth, ssl_context=tls if proxy.url.scheme == "https" else None
    )


class Transport:
    def __init__(self, resolver: Resolver, tls: ssl.SSLContext | None) -> None:
        self._resolver = resolver
        self._tls = tls
        self._system_tls = SystemTls()
        self._pools: dict[_PoolKey, _Pool] = {}  # least recently used first
        self._busy: Counter[_PoolKey] = Counter()

    @asynccontextmanager
    async def exchange(
        self, route: Route, request: httpx.Request
    ) -> AsyncIterator[tuple[httpx.Response, bool]]:
        """Yield the unread response, and whether it came from a private address."""
        on_private_network = route.proxy is not None and await self._is_private_behind_proxy(route)
        if on_private_network and not route.allow_private:
            raise forbidden(route.host)
        tls = (self._tls or await self._system_tls.context()) if route.uses_tls else None
        key = (route, tls)
        pool = self._pools.pop(key) if key in self._pools else _Pool(route, tls, self._resolver)
        self._pools[key] = pool
        self._busy[key] += 1
        try:
            response = await pool.handle_async_request(request)
            try:
                yield response, on_private_network if route.proxy else pool.backend.only_private
            finally:
                await response.aclose()
        finally:
            self._busy[key] -= 1
            if not self._busy[key]:
                del self._busy[key]
            await self.close_idle(keep=IDLE_POOLS)

    async def _is_private_behind_proxy(self, route: Route) -> bool:
        """Resolve the name locally. That is only a guess, since the proxy makes the connection."""
        assert route.proxy is not None
        if route.proxy.startswith("socks"):
            return False  # people choose SOCKS, Tor above all, to keep look-ups off the local network
        try:
            found = await self._resolver(route.host, route.port or 0)
        except OSError:
            return False
        if is_blocked(route.host, found) and not route.allow_private:
            raise blocked(route.host)
        return any(address.on_private_network for address in found)

    async def close_idle(self, keep: int = 0) -> None:
        idle = (key for key in self._pools if key not in self._busy)
        spare = list(islice(idle, max(0, len(self._pools) - len(self._busy) - keep)))
        # Shielded, because a cancellation here would leave the sockets of forgotten pools open.
        await asyncio.shield(asyncio.gather(*(self._pools.pop(key).aclose() for key in spare)))
