"""One reader's events on their way out, as an endless stream or as a long poll."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from towpath import wire
from towpath.model.clock import wait_for_event
from towpath.relay import cursors, log
from towpath.relay.context import Context
from towpath.relay.listeners import Listener
from towpath.relay.readers import Reader

_HEADERS = [
    (b"content-type", b"text/event-stream; charset=utf-8"),
    (b"cache-control", b"no-cache, no-store, no-transform"),
    (b"x-accel-buffering", b"no"),
]
_CHUNK_BYTES = 64 * 1024  # the server takes the next only when the reader has made room
_GOODBYE_SECONDS = 1.0


class EventResponse(Response):
    """Unlike Starlette's streaming response, this can be ended while a stalled reader holds it up."""

    def __init__(self, context: Context, reader: Reader, cursor: str, poll_seconds: int | None) -> None:
        super().__init__()
        self._context = context
        self._reader = reader
        self._cursor = cursor
        self._poll_seconds = poll_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": _HEADERS})
        with self._context.listeners.listen(self._reader.id) as listener:
            async with asyncio.TaskGroup() as group:
                tasks = [
                    group.create_task(self._pump(listener, send)),
                    group.create_task(_hang_up(receive)),
                    group.create_task(listener.dismissed.wait()),
                ]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                for task in tasks:
                    task.cancel()
            with suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    await send({"type": "http.response.body"})

    async def _pump(self, listener: Listener, send: Send) -> None:
        async for events in self._batches(listener):
            data = b"".join(map(wire.encode_event, events))
            for start in range(0, len(data), _CHUNK_BYTES):
                chunk = data[start : start + _CHUNK_BYTES]
                await send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def _batches(self, listener: Listener) -> AsyncIterator[list[wire.Event]]:
        clock, database = self._context.clock, self._context.database
        seconds = wire.HEARTBEAT_SECONDS if self._poll_seconds is None else self._poll_seconds
        speak_by = clock.now() + timedelta(seconds=seconds)
        yield [wire.Hello(self._reader.registered)]
        cursor, opening = await database.read(cursors.resume, self._cursor)
        while True:
            listener.news.clear()
            page = await database.read(log.read, self._reader.id, cursor)
            events, opening, cursor = opening + page.events, [], page.end
            if events or clock.now() >= speak_by:
                speak_by = clock.now() + timedelta(seconds=seconds)
                yield _ending_at(str(cursor), events)
                if self._poll_seconds is not None:
                    return
            if not page.more:
                await wait_for_event(clock, listener.news, speak_by)


def _ending_at(cursor: str, events: list[wire.Event]) -> list[wire.Event]:
    last = events[-1] if events else None
    if isinstance(last, wire.Push | wire.Ping) and last.cursor == cursor:
        return events
    return [*events, wire.Heartbeat(cursor)]


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
