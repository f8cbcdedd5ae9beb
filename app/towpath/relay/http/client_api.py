"""What readers ask of the relay. All of it needs a token."""

import asyncio
from collections.abc import Callable
from gettext import gettext as _
from typing import IO, TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from towpath import wire
from towpath.model.limits import MEGABYTE
from towpath.relay.cache.service import FeedCache
from towpath.relay.context import RelayContext
from towpath.relay.db import clients
from towpath.relay.http import common
from towpath.relay.http.streams import EventResponse
from towpath.relay.leases import lease_store
from towpath.relay.limits import Throttle

_T = TypeVar("_T")


class Api:
    def __init__(self, context: RelayContext, sharing: FeedCache) -> None:
        self._context = context
        self._sharing = sharing
        self._copies = Throttle(context.settings.limits.copies, context.clock)
        self._copy_turns: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()
        self._registrations = Throttle(context.settings.limits.registrations, context.clock)
        self._connections = Throttle(context.settings.limits.connections, context.clock)
        self._one_at_a_time = asyncio.Lock()  # so that a push waits behind one long list at most

    async def register(self, request: Request) -> Response:
        context, reader = self._context, await self._reader(request, self._registrations)
        device, settings = _device(request), context.settings
        claimant = None if wire.RELEASE in request.query_params else device

        def store(connection: Connection, wanted: list[wire.Subscription]) -> list[wire.SubscriptionStatus]:
            # Another device may have claimed the token during the upload.
            current = clients.find(connection, reader.key)
            if not (current and current.admits(device)):
                raise _claimed_by_another()
            if current.device != claimant:
                clients.set_claim(connection, reader.id, claimant)
            quota = settings.limits.subscriptions
            return lease_store.register(
                connection, reader.id, wanted, quota, context.now(), settings.share_copies
            )

        async with common.upload(request, wire.MESSAGE_BYTES) as file, self._one_at_a_time:
            standings = await context.database.write(store, await _decoded(wire.decode_wanted, file))
        if claimant:
            context.listeners.dismiss_other_devices(reader.id, claimant)
        context.work.set()
        return Response(
            wire.encode_standings(standings), headers=common.PRIVATE, media_type="application/json"
        )

    async def copy(self, request: Request) -> Response:
        reader = await self._reader(request, self._copies)
        if not self._context.settings.share_copies:
            raise HTTPException(403, _("This relay does not share copies."))
        async with common.upload(request, MEGABYTE) as file:
            wanted = await _decoded(wire.decode_copy_request, file)
        # Held for a copy at hand too, or a reader with all its turns taken could tell which copies those are.
        turn = self._copy_turns.setdefault(reader.id, asyncio.Semaphore(wire.COPIES_AT_ONCE))
        try:
            async with asyncio.timeout(wire.COPY_SECONDS), turn:
                copy = None if lease_store.fault_in(wanted.url) else await self._sharing.answer(wanted)
        except TimeoutError:
            copy = None
        if copy is None:
            raise HTTPException(wire.NO_COPY, _("The relay has no copy to give. Ask the publisher."))
        body = await asyncio.to_thread(wire.encode_copy, copy)
        return Response(body, headers=common.PRIVATE, media_type="application/json")

    async def stream(self, request: Request) -> Response:
        return await self._events(request, None)

    async def poll(self, request: Request) -> Response:
        wait = common.whole_number(request.query_params.get("wait", ""))
        return await self._events(
            request, wire.POLL_SECONDS if wait is None else min(wait, wire.POLL_SECONDS)
        )

    async def _events(self, request: Request, poll_seconds: int | None) -> Response:
        reader = await self._reader(request, self._connections)
        cursor = request.headers.get(wire.CURSOR_HEADER, "")
        return EventResponse(self._context, reader, _device(request), cursor, poll_seconds)

    async def _reader(self, request: Request, throttle: Throttle) -> clients.Client:
        if not (token := common.bearer(request)):
            raise _unauthorised(_("This relay needs a token. Ask its operator for a pairing link."))
        key = clients.key_of(token)
        reader = await self._context.database.read(clients.find, key)
        if reader is None:
            words = _(
                "The relay does not know this token. If the relay has lost its data, its operator can let you"
                " back in with: towpath-relay readmit NAME {key}"
            )
            raise _unauthorised(words.format(key=key))
        if reader.revoked:
            raise _unauthorised(_("The relay’s operator has revoked this token."))
        if not reader.admits(_device(request)):
            raise _claimed_by_another()
        if wait := throttle.wait(reader.id):
            raise common.too_many(wait)
        return reader


async def _decoded(decode: Callable[[bytes], _T], file: IO[bytes]) -> _T:
    try:
        return await asyncio.to_thread(decode, file.read())
    except wire.WireError as error:
        words = _("The relay cannot use this request: {fault}.")
        raise HTTPException(400, words.format(fault=error)) from None


def _device(request: Request) -> str | None:
    """Version 0.1 of the app names none."""
    named = request.headers.get(wire.DEVICE_HEADER)
    return clients.key_of(named) if named else None


def _claimed_by_another() -> HTTPException:
    # 401 is the one status that version 0.1 of the app shows as a refusal, and not as an outage.
    return _unauthorised(wire.link_in_use())


def _unauthorised(words: str) -> HTTPException:
    return HTTPException(401, words, {"WWW-Authenticate": "Bearer"})
