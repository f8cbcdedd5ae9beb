"""What readers ask of the relay. All of it needs a token."""

import asyncio
from gettext import gettext as _

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from towpath import wire
from towpath.relay import leases, readers, web
from towpath.relay.context import Context
from towpath.relay.limits import Throttle
from towpath.relay.streams import EventResponse


class Api:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._registrations = Throttle(context.settings.limits.registrations, context.clock)
        self._connections = Throttle(context.settings.limits.connections, context.clock)
        self._one_at_a_time = asyncio.Lock()  # so that a push waits behind one long list at most

    async def register(self, request: Request) -> Response:
        context, reader = self._context, await self._reader(request, self._registrations)
        async with web.upload(request, wire.MESSAGE_BYTES) as file, self._one_at_a_time:
            try:
                wanted = await asyncio.to_thread(wire.decode_wanted, file.read())
            except wire.WireError as error:
                words = _("The relay cannot use this request: {fault}.")
                raise HTTPException(400, words.format(fault=error)) from None
            standings = await context.database.write(
                leases.register, reader.id, wanted, context.settings.limits.subscriptions, context.now()
            )
        context.work.set()
        return Response(wire.encode_standings(standings), headers=web.PRIVATE, media_type="application/json")

    async def stream(self, request: Request) -> Response:
        return await self._events(request, None)

    async def poll(self, request: Request) -> Response:
        wait = web.whole_number(request.query_params.get("wait", ""))
        return await self._events(
            request, wire.POLL_SECONDS if wait is None else min(wait, wire.POLL_SECONDS)
        )

    async def _events(self, request: Request, poll_seconds: int | None) -> Response:
        reader = await self._reader(request, self._connections)
        return EventResponse(self._context, reader, request.headers.get(wire.CURSOR_HEADER, ""), poll_seconds)

    async def _reader(self, request: Request, throttle: Throttle) -> readers.Reader:
        if not (token := web.bearer(request)):
            raise _unauthorised(_("This relay needs a token. Ask its operator for a pairing link."))
        key = readers.key_of(token)
        reader = await self._context.database.read(readers.find, key)
        if reader is None:
            words = _(
                "The relay does not know this token. If the relay has lost its data, its operator can let you"
                " back in with: towpath-relay readmit NAME {key}"
            )
            raise _unauthorised(words.format(key=key))
        if reader.revoked:
            raise _unauthorised(_("The relay’s operator has revoked this token."))
        if wait := throttle.wait(reader.id):
            raise web.too_many(wait)
        return reader


def _unauthorised(words: str) -> HTTPException:
    return HTTPException(401, words, {"WWW-Authenticate": "Bearer"})
