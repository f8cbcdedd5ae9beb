"""Sends one client's events, as an endless stream or as a long poll."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from towpath import wire
from towpath.relay.clients import Client
from towpath.relay.context import RelayContext
from towpath.relay.events import cursors, event_log
from towpath.relay.events.listeners import Listener

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-store, no-transform"),
    (b"x-accel-buffering", b"no"),
]
_CHUNK_BYTES = 64 * 1024  # the server takes the next chunk only when the client has read enough
_CLOSING_SECONDS = 1.0

logger = logging.getLogger(__name__)


class EventResponse(Response):
    """Unlike Starlette's streaming response, this can be ended while a stalled client blocks it."""

    def __init__(
        self, context: RelayContext, client: Client, device: str | None, cursor: str, poll_seconds: int | None
    ) -> None:
        super().__init__()
        self._context = context
        self._client = client
        self._device = device
        self._cursor = cursor
        self._is_poll = poll_seconds is not None
        self._max_silence = timedelta(
            seconds=wire.HEARTBEAT_SECONDS if poll_seconds is None else poll_seconds
        )
        self._heartbeat_at = context.clock.now() + self._max_silence
        self._heartbeat_due = not self._max_silence

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        with self._context.listeners.listen(self._client.id, self._device) as listener:
            async with asyncio.TaskGroup() as group:
                ends = [
                    group.create_task(self._send_events(listener, send)),
                    group.create_task(_wait_for_disconnect(receive)),
                    group.create_task(listener.disconnected.wait()),
                ]
                alarm = group.create_task(self._time_heartbeats(listener))
                await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
                for task in (*ends, alarm):
                    task.cancel()
            with suppress(TimeoutError):
                async with asyncio.timeout(_CLOSING_SECONDS):
                    await send({"type": "http.response.body"})

    async def _send_events(self, listener: Listener, send: Send) -> None:
        claimed = self._client.device == self._device if self._device else None
        hello = wire.Hello(self._client.registered, self._context.settings.share_copies, claimed)
        await _send(send, wire.encode_event(hello))
        try:
            async for data in self._batches(listener):
                self._heartbeat_at, self._heartbeat_due = self._context.clock.now() + self._max_silence, False
                while data:
                    await _send(send, data.pop(0))
                if self._is_poll:
                    return
        except SQLAlchemyError as error:
            logger.error("The database failed: %s", error)

    async def _batches(self, listener: Listener) -> AsyncIterator[list[bytes]]:
        """Yield lists of encoded events. The caller empties each, so that an idle stream retains no event."""
        database, listeners = self._context.database, self._context.listeners
        cursor, opening = await database.read(cursors.resume, self._cursor)
        while True:
            listener.woken.clear()
            if listener.behind:
                listener.behind = False
                page = await database.read(event_log.read, self._client.id, cursor)
                if page is None:
                    return
                if page.more:
                    listener.mark_behind()
                data = [*map(wire.encode_event, opening + page.events)]
                cursor, opening, ends_there = page.end, [], page.ends_with_a_delivery
                del page
            elif listeners.position.tag == cursor.tag:
                events = [event for event in listener.drain() if event.seq > cursor.seq]
                data, ends_there = [event.data for event in events], bool(events)
                cursor = cursor.at(events[-1].seq) if events else cursor
                del events
            else:
                return
            if data or self._heartbeat_due:
                if not ends_there:
                    data.append(wire.encode_event(wire.Heartbeat(str(cursor))))
                if sum(map(len, data)) <= _CHUNK_BYTES:
                    data = [b"".join(data)]
                yield data
            await listener.woken.wait()

    async def _time_heartbeats(self, listener: Listener) -> None:
        clock = self._context.clock
        while self._max_silence:
            await clock.sleep_until(self._heartbeat_at)
            if clock.now() >= self._heartbeat_at:
                self._heartbeat_at, self._heartbeat_due = clock.now() + self._max_silence, True
                listener.woken.set()


async def _send(send: Send, data: bytes) -> None:
    for start in range(0, len(data), _CHUNK_BYTES):
        await send(
            {"type": "http.response.body", "body": data[start : start + _CHUNK_BYTES], "more_body": True}
        )


async def _wait_for_disconnect(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
