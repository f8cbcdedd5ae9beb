"""The endpoints for clients. Each needs a token."""

import asyncio
from collections.abc import Callable
from typing import IO, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from towpath import wire
from towpath.model.limits import MEGABYTE
from towpath.model.translation import _
from towpath.relay import clients
from towpath.relay.context import RelayContext
from towpath.relay.http import common
from towpath.relay.http.streams import EventResponse
from towpath.relay.leases import lease_store
from towpath.relay.limits import Throttle
from towpath.relay.outbound.feed_cache import FeedCache

_T = TypeVar("_T")


class ClientApi:
    def __init__(self, context: RelayContext, cache: FeedCache) -> None:
        self._context = context
        self._cache = cache
        self._cache_requests = Throttle(context.settings.limits.cache_requests, context.clock)
        self._cache_slots: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()
        self._registrations = Throttle(context.settings.limits.registrations, context.clock)
        self._connections = Throttle(context.settings.limits.connections, context.clock)
        self._registration_lock = asyncio.Lock()  # so that a push waits behind one registration at most

    async def register(self, request: Request) -> Response:
        context, client = self._context, await self._authenticate(request, self._registrations)
        device, settings = _device(request), context.settings
        claimant = None if wire.RELEASE in request.query_params else device

        def store(connection: Connection, wanted: list[wire.Subscription]) -> list[wire.SubscriptionStatus]:
            # Another device may have claimed the token during the upload.
            current = clients.find(connection, client.key)
            if not (current and current.admits(device)):
                raise _claimed_by_another()
            if current.device != claimant:
                clients.set_claim(connection, client.id, claimant)
            quota = settings.limits.subscriptions
            return lease_store.register(
                connection, client.id, wanted, quota, context.now(), settings.share_copies
            )

        async with common.upload(request, wire.MESSAGE_BYTES) as file, self._registration_lock:
            statuses = await context.database.write(store, await _decoded(wire.decode_subscriptions, file))
        if claimant:
            context.listeners.disconnect_other_devices(client.id, claimant)
        context.work.set()
        return Response(
            wire.encode_statuses(statuses), headers=common.NO_STORE_HEADERS, media_type="application/json"
        )

    async def cached_feed(self, request: Request) -> Response:
        client = await self._authenticate(request, self._cache_requests)
        if not self._context.settings.share_copies:
            raise HTTPException(403, _("This relay does not share copies."))
        async with common.upload(request, MEGABYTE) as file:
            wanted = await _decoded(wire.decode_cached_feed_request, file)
        # Cache hits take a slot too. Otherwise a client could fill its slots, and tell from the requests that
        # still succeed which feeds other clients follow.
        slots = self._cache_slots.setdefault(client.id, asyncio.Semaphore(wire.CACHED_FEEDS_AT_ONCE))
        try:
            async with asyncio.timeout(wire.CACHED_FEED_SECONDS), slots:
                cached = None if lease_store.url_error(wanted.url) else await self._cache.answer(wanted)
        except TimeoutError:
            cached = None
        if cached is None:
            raise HTTPException(wire.NO_CACHED_FEED, _("The relay has no copy to give. Ask the publisher."))
        body = await asyncio.to_thread(wire.encode_cached_feed, cached)
        return Response(body, headers=common.NO_STORE_HEADERS, media_type="application/json")

    async def stream(self, request: Request) -> Response:
        return await self._events(request, None)

    async def poll(self, request: Request) -> Response:
        wait = common.whole_number(request.query_params.get("wait", ""))
        return await self._events(
            request, wire.POLL_SECONDS if wait is None else min(wait, wire.POLL_SECONDS)
        )

    async def _events(self, request: Request, poll_seconds: int | None) -> Response:
        client = await self._authenticate(request, self._connections)
        cursor = request.headers.get(wire.CURSOR_HEADER, "")
        return EventResponse(self._context, client, _device(request), cursor, poll_seconds)

    async def _authenticate(self, request: Request, throttle: Throttle) -> clients.Client:
        if not (token := common.bearer(request)):
            raise _unauthorised(_("This relay needs a token. Ask its operator for a pairing link."))
        key = clients.key_of(token)
        client = await self._context.database.read(clients.find, key)
        if client is None:
            words = _(
                "The relay does not know this token. If the relay has lost its data, its operator can let you"
                " back in with: towpath-relay readmit NAME {key}"
            )
            raise _unauthorised(words.format(key=key))
        if client.revoked:
            raise _unauthorised(_("The relay’s operator has revoked this token."))
        if not client.admits(_device(request)):
            raise _claimed_by_another()
        if wait := throttle.wait(client.id):
            raise common.too_many(wait)
        return client


async def _decoded(decode: Callable[[bytes], _T], file: IO[bytes]) -> _T:
    try:
        return await asyncio.to_thread(decode, file.read())
    except wire.WireError as error:
        words = _("The relay cannot use this request: {fault}.")
        raise HTTPException(400, words.format(fault=error)) from None


def _device(request: Request) -> str | None:
    """Return the hash of the device id. Version 0.1 of the app sends none."""
    named = request.headers.get(wire.DEVICE_HEADER)
    return clients.key_of(named) if named else None


def _claimed_by_another() -> HTTPException:
    # 401 is the one status that version 0.1 of the app shows as a refusal, and not as an outage.
    return _unauthorised(wire.link_in_use())


def _unauthorised(words: str) -> HTTPException:
    return HTTPException(401, words, {"WWW-Authenticate": "Bearer"})
