"""One reader's events on their way out, as an endless stream or as a long poll."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from towpath import wire
from towpath.relay.context import RelayContext
from towpath.relay.db.clients import Client
from towpath.relay.events import cursors, event_log
from towpath.relay.http.listeners import Listener

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-store, no-transform"),
    (b"x-accel-buffering", b"no"),
]
_CHUNK_BYTES = 64 * 1024  # the server takes the next only when the reader has made room
_GOODBYE_SECONDS = 1.0

logger = logging.getLogger(__name__)


class EventResponse(Response):
    """Unlike Starlette's streaming response, this can be ended while a stalled reader holds it up."""

    def __init__(
        self, context: RelayContext, reader: Client, device: str | None, cursor: str, poll_seconds: int | None
    ) -> None:
        super().__init__()
        self._context = context
        self._reader = reader
        self._device = device
        self._cursor = cursor
        self._is_poll = poll_seconds is not None
        self._silence = timedelta(seconds=wire.HEARTBEAT_SECONDS if poll_seconds is None else poll_seconds)
        self._speak_by = context.clock.now() + self._silence
        self._must_speak = not self._silence

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        with self._context.listeners.listen(self._reader.id, self._device) as listener:
            async with asyncio.TaskGroup() as group:
                ends = [
                    group.create_task(self._pump(listener, send)),
                    group.create_task(_hang_up(receive)),
                    group.create_task(listener.dismissed.wait()),
                ]
                alarm = group.create_task(self._break_silences(listener))
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                for task in (*ends, alarm):
                    task.cancel()
            with suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    await send({"type": "http.response.body"})

    async def _pump(self, listener: Listener, send: Send) -> None:
        claimed = self._reader.device == self._device if self._device else None
        hello = wire.Hello(self._reader.registered, self._context.settings.share_copies, claimed)
        await _send(send, wire.encode_event(hello))
        try:
            async for data in self._batches(listener):
                self._speak_by, self._must_speak = self._context.clock.now() + self._silence, False
                while data:
                    await _send(send, data.pop(0))
                if self._is_poll:
                    return
        except SQLAlchemyError as error:
            logger.error("The database failed: %s", error)

    async def _batches(self, listener: Listener) -> AsyncIterator[list[bytes]]:
        """The caller empties each list, so that an idle stream holds no event."""
        database, listeners = self._context.database, self._context.listeners
        cursor, opening = await database.read(cursors.resume, self._cursor)
        while True:
            listener.news.clear()
            if listener.behind:
                listener.behind = False
                page = await database.read(event_log.read, self._reader.id, cursor)
                if page is None:
                    return
                if page.more:
                    listener.leave_behind()
                data = [*map(wire.encode_event, opening + page.events)]
                cursor, opening, ends_there = page.end, [], page.ends_with_a_delivery
                del page
            elif listeners.position.tag == cursor.tag:
                parcels = [parcel for parcel in listener.take() if parcel.seq > cursor.seq]
                data, ends_there = [parcel.data for parcel in parcels], bool(parcels)
                cursor = cursor.at(parcels[-1].seq) if parcels else cursor
                del parcels
            else:
                return
            if data or self._must_speak:
                if not ends_there:
                    data.append(wire.encode_event(wire.Heartbeat(str(cursor))))
                if sum(map(len, data)) <= _CHUNK_BYTES:
                    data = [b"".join(data)]
                yield data
            await listener.news.wait()

    async def _break_silences(self, listener: Listener) -> None:
        clock = self._context.clock
        while self._silence:
            await clock.sleep_until(self._speak_by)
            if clock.now() >= self._speak_by:
                self._speak_by, self._must_speak = clock.now() + self._silence, True
                listener.news.set()


async def _send(send: Send, data: bytes) -> None:
    for start in range(0, len(data), _CHUNK_BYTES):
        await send(
            {"type": "http.response.body", "body": data[start : start + _CHUNK_BYTES], "more_body": True}
        )


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
